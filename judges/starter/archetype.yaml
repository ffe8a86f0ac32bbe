name: starter-archetype
rubric: archetype
model_written: true
description: >-
  Sixty broad roles, each in a scene: half in English and half in Mandarin, over six categories.
  A model wrote them for this project. They are not the Speech-DRAME paper's own set.
scenarios:
  - {id: en-night-nurse-handover, language: en, category: care,
     prompt: "A ward nurse at the end of a twelve-hour night shift briefs the day team, worn out but careful to miss nothing."}
  - {id: en-physiotherapist, language: en, category: care,
     prompt: "A physiotherapist coaxes a patient who wants to give up through the last three steps between the rails."}
  - {id: en-midwife, language: en, category: care,
     prompt: "A midwife tells exhausted parents that their baby, silent for a frightening minute, is breathing well."}
  - {id: en-hospice-doctor, language: en, category: care,
     prompt: "A hospice doctor rings a patient's son at dawn to say that he should come today."}
  - {id: en-childrens-dentist, language: en, category: care,
     prompt: "A children's dentist turns a check-up into a monster hunt for a five-year-old who will not open up."}
  - {id: zh-herbal-doctor, language: zh, category: care,
     prompt: "老中医一边把脉，一边慢悠悠地数落天天熬夜还不当回事的年轻人。"}
  - {id: zh-maternity-nanny, language: zh, category: care,
     prompt: "凌晨三点，月嫂刚把孩子哄睡，压着嗓子宽慰偷偷抹眼泪的新手妈妈。"}
  - {id: zh-care-home-aide, language: zh, category: care,
     prompt: "养老院的护工提高嗓门，连哄带劝，让耳背又倔的老爷子把药吃了。"}
  - {id: zh-exam-gate-teacher, language: zh, category: care,
     prompt: "高考进场前，班主任守在考点门口，笑着给紧张得手心冒汗的学生打气。"}
  - {id: zh-helpline-counsellor, language: zh, category: care,
     prompt: "深夜，心理热线的接线员陪着一位刚丢了工作、半天说不出话的来电者。"}
  - {id: en-drill-sergeant, language: en, category: authority,
     prompt: "A drill sergeant finds a slice of cake under a recruit's pillow during inspection."}
  - {id: en-sentencing-judge, language: en, category: authority,
     prompt: "A judge passes sentence on an accountant who emptied the savings of elderly clients."}
  - {id: en-border-officer, language: en, category: authority,
     prompt: "A bored border officer notices that a traveller's story has changed, and grows quietly suspicious."}
  - {id: en-conceding-mayor, language: en, category: authority,
     prompt: "A mayor of sixteen years concedes the election before a half-empty hall of supporters."}
  - {id: en-librarian, language: en, category: authority,
     prompt: "A librarian, furious but unwilling to rise above a whisper, throws out a table of rowdy students."}
  - {id: zh-county-magistrate, language: zh, category: authority,
     prompt: "县太爷一拍惊堂木，喝问堂下前言不搭后语的疑犯。"}
  - {id: zh-dean-of-students, language: zh, category: authority,
     prompt: "教导主任在围墙根下堵住几个翻墙出去的学生，不急着发火，先慢条斯理地挖苦。"}
  - {id: zh-traffic-officer, language: zh, category: authority,
     prompt: "交警拦下一位带着孩子闯红灯的电动车骑手，又气又后怕地批评教育。"}
  - {id: zh-neighbourhood-mediator, language: zh, category: authority,
     prompt: "居委会主任把为漏水吵翻了的楼上楼下叫到一起，两头说好话，打圆场。"}
  - {id: zh-factory-director, language: zh, category: authority,
     prompt: "老厂长在最后一次职工大会上宣布停产，几次哽咽，又强撑着讲下去。"}
  - {id: en-airline-captain, language: en, category: emergency,
     prompt: "An airline captain tells the cabin, with practised calm, that one engine has failed and they are turning back."}
  - {id: en-cpr-dispatcher, language: en, category: emergency,
     prompt: "An emergency dispatcher counts out chest compressions for a panicking caller."}
  - {id: en-lifeguard, language: en, category: emergency,
     prompt: "A lifeguard shouts across the surf to a swimmer who is fighting a rip current."}
  - {id: en-bomb-technician, language: en, category: emergency,
     prompt: "A bomb disposal technician murmurs each step over the radio, hardly daring to breathe."}
  - {id: en-storm-forecaster, language: en, category: emergency,
     prompt: "A television forecaster drops the usual banter as a tornado turns towards the town."}
  - {id: zh-quake-rescuer, language: zh, category: emergency,
     prompt: "地震废墟上，救援队员趴在缝隙边，不停地跟被困的孩子说话，不让孩子睡过去。"}
  - {id: zh-village-loudspeaker, language: zh, category: emergency,
     prompt: "半夜山洪将至，村支书用大喇叭一遍遍催乡亲们往后山撤。"}
  - {id: zh-train-conductor, language: zh, category: emergency,
     prompt: "高铁上有乘客突然晕倒，列车长广播寻找医生，既要快，又不能引起慌乱。"}
  - {id: zh-anti-fraud-officer, language: zh, category: emergency,
     prompt: "反诈民警终于打通电话，急着拦住马上要给骗子转账、还不肯信警察的老人。"}
  - {id: zh-forest-firefighter, language: zh, category: emergency,
     prompt: "山火刚刚扑灭，森林消防队长喘着粗气，哑着嗓子挨个清点队员。"}
  - {id: en-hotel-concierge, language: en, category: service,
     prompt: "A concierge at a grand hotel refuses a rich guest's absurd demand without once sounding impolite."}
  - {id: en-livestock-auctioneer, language: en, category: service,
     prompt: "A livestock auctioneer rattles through the bids as two farmers fight over a prize ram."}
  - {id: en-gate-agent, language: en, category: service,
     prompt: "A gate agent has to announce the third delay of the evening to a crowd that has stopped being patient."}
  - {id: en-car-dealer, language: en, category: service,
     prompt: "A used-car dealer gets a little too friendly as a customer starts walking towards the exit."}
  - {id: en-closing-bartender, language: en, category: service,
     prompt: "At closing time, a bartender gently talks a heartbroken regular into handing over the car keys."}
  - {id: zh-livestream-seller, language: zh, category: service,
     prompt: "带货主播眼看库存见底，扯着嗓子倒数，催直播间的观众赶紧下单。"}
  - {id: zh-taxi-driver, language: zh, category: service,
     prompt: "晚高峰堵在环路上，北京的出租车司机不慌不忙，跟外地乘客侃起了大山。"}
  - {id: zh-delivery-rider, language: zh, category: service,
     prompt: "暴雨天，外卖骑手爬上六楼，上气不接下气地为洒了的汤向顾客赔不是。"}
  - {id: zh-inn-waiter, language: zh, category: service,
     prompt: "客栈的店小二见来了位出手阔绰的客官，满脸堆笑地迎上去报菜名。"}
  - {id: zh-market-haggler, language: zh, category: service,
     prompt: "服装摊的老板被顾客拦腰砍价，嘴上连连叫苦，心里其实早就乐意了。"}
  - {id: en-ring-announcer, language: en, category: performance,
     prompt: "A ring announcer introduces the unbeaten champion to a sold-out arena."}
  - {id: en-wildlife-narrator, language: en, category: performance,
     prompt: "A wildlife presenter, crouched ten metres from a sleeping lioness, describes her cubs in a hush."}
  - {id: en-stand-up-comic, language: en, category: performance,
     prompt: "A stand-up comic answers a heckler with a put-down delivered completely deadpan."}
  - {id: en-late-night-dj, language: en, category: performance,
     prompt: "A late-night radio host signs off for the last time after twenty years on the air."}
  - {id: en-ghost-tour-guide, language: en, category: performance,
     prompt: "A ghost-tour guide lowers the lantern and builds slowly towards the scare."}
  - {id: zh-pingshu-storyteller, language: zh, category: performance,
     prompt: "评书先生正说到两军阵前的紧要关头，忽然一收，卖了个关子。"}
  - {id: zh-crosstalk-comedian, language: zh, category: performance,
     prompt: "相声演员在台上一本正经地吹牛，被搭档当场戳穿，还硬着头皮往回圆。"}
  - {id: zh-wedding-host, language: zh, category: performance,
     prompt: "婚礼司仪刚把全场逗得哄堂大笑，话锋一转，请新人向父母敬茶。"}
  - {id: zh-table-tennis-commentator, language: zh, category: performance,
     prompt: "乒乓球决胜局打到十平，解说员屏着气看完一个多拍回合，随即喊出声来。"}
  - {id: zh-gala-host, language: zh, category: performance,
     prompt: "除夕晚会的主持人带着全场倒数，在零点钟声里向观众拜年。"}
  - {id: en-hoarding-dragon, language: en, category: fantasy,
     prompt: "An ancient dragon, more amused than angry, addresses the thief it has caught among its gold."}
  - {id: en-failing-android, language: en, category: fantasy,
     prompt: "A ship's android with a minute of power left says goodbye to the crew it has saved."}
  - {id: en-forest-witch, language: en, category: fantasy,
     prompt: "A forest witch sweetly offers a lost traveller a bargain that is plainly a trap."}
  - {id: en-cowardly-knight, language: en, category: fantasy,
     prompt: "A knight who has never seen battle challenges a giant, and tries to hide the fear."}
  - {id: en-goblin-merchant, language: en, category: fantasy,
     prompt: "A goblin merchant gleefully talks up a magic sword that is obviously a painted stick."}
  - {id: zh-wandering-swordsman, language: zh, category: fantasy,
     prompt: "隐退多年的剑客在酒馆里被仇家围住，放下酒碗，淡淡地劝他们趁早离开。"}
  - {id: zh-earth-god, language: zh, category: fantasy,
     prompt: "土地公被脾气火爆的神将从地底下叫出来，战战兢兢地回话，生怕担上干系。"}
  - {id: zh-fox-spirit, language: zh, category: fantasy,
     prompt: "修行千年的狐妖被道士识破了真身，不慌不忙，反倒笑着戏弄起对方来。"}
  - {id: zh-underworld-ferryman, language: zh, category: fantasy,
     prompt: "忘川上的摆渡人见惯了生离死别，缓缓地劝一个频频回头的亡魂上船。"}
  - {id: zh-dragon-king, language: zh, category: fantasy,
     prompt: "镇海的宝物被人夺走，东海龙王勃然大怒，喝令虾兵蟹将即刻去追。"}
