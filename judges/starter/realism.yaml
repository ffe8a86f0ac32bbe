name: starter-realism
rubric: realism
model_written: true
description: >-
  Thirty characters, each with a scene and a line to speak: half in English and half in Mandarin,
  over five categories. A model wrote them for this project. They are not the Speech-DRAME paper's
  own set.
scenarios:
  - {id: en-wedding-toast, language: en, category: family, age: "50s",
     profile: "A long-haul lorry driver. He missed most of his daughter's childhood and hates speaking in public.",
     scene: "At her wedding, he puts down his notes halfway through the toast.",
     traits: "gruff, shy, loving",
     transcript: "I had something written, but, well. I missed a lot of your birthdays. I wasn't going to miss this."}
  - {id: en-car-keys, language: en, category: family, age: "70s",
     profile: "A retired bus driver, proud of forty years without an accident. Her sight is failing.",
     scene: "After a near miss, her son asks for her car keys. She argues, then gives in.",
     traits: "proud, sharp, vulnerable",
     transcript: "I taught you to drive, remember? Oh, take them, then. Just don't expect me to say thank you."}
  - {id: en-late-home, language: en, category: family, age: "40s",
     profile: "A paramedic raising a teenage son alone. She has attended too many road accidents.",
     scene: "He walks in at three in the morning, unhurt, with a dead phone.",
     traits: "protective, direct, anxious",
     transcript: "Eleven times I rang you. Eleven! Do you know what I thought? Come here. No, just come here."}
  - {id: zh-station-farewell, language: zh, category: family, age: "五十多岁",
     profile: "一位种了半辈子地的父亲，话少，从没当面夸过女儿。",
     scene: "女儿要去外地上大学，快检票了，他把一卷钱硬塞进她的书包。",
     traits: "木讷, 节俭, 疼孩子",
     transcript: "拿着，别跟你妈说。到了那边别舍不得吃。行了，进去吧，我也该走了。"}
  - {id: zh-new-year-call, language: zh, category: family, age: "六十多岁",
     profile: "一位独居的退休女工，对在外地工作的儿子一向报喜不报忧。",
     scene: "她早已备好年货，儿子却来电话说今年春节回不来了。",
     traits: "要强, 体贴, 嘴硬",
     transcript: "不回来啦？没事没事，工作要紧。我也没准备啥，就灌了点儿香肠，回头给你寄去。"}
  - {id: zh-little-brother, language: zh, category: family, age: "三十多岁",
     profile: "一个从小带着弟弟长大的姐姐，替他收拾过不少烂摊子。",
     scene: "弟弟用头一个月的工资给她买了件大衣，她翻出吊牌看价钱。",
     traits: "泼辣, 精打细算, 心软",
     transcript: "多少钱？你疯了吧！赶紧退了去。哎，等会儿，我先试试，就试一下啊。"}
  - {id: en-first-solo-flight, language: en, category: work, age: "60s",
     profile: "A flying instructor. A former rescue pilot, he gives praise about once a year.",
     scene: "His most nervous student has just landed alone for the first time.",
     traits: "dry, calm, exacting",
     transcript: "Bit left of the centre line. Bit fast, too. Still, I've seen worse. Mostly from me."}
  - {id: en-deleted-database, language: en, category: work, age: "20s",
     profile: "A junior programmer in her first month, who has never had to admit a serious mistake.",
     scene: "She has wiped the customer records, and goes to her manager's desk.",
     traits: "conscientious, nervous, honest",
     transcript: "Have you got a second? It's, um, it's quite urgent. I thought I was on the test server, and I wasn't."}
  - {id: en-redundancy, language: en, category: work, age: "50s",
     profile: "A warehouse manager who started on the loading dock. He trained most of the staff himself.",
     scene: "He has to lay off the friend who got him his first job.",
     traits: "loyal, plain-spoken, weary",
     transcript: "Shut the door, would you? I fought it, I want you to know that. But Friday's your last day."}
  - {id: zh-ninth-draft, language: zh, category: work, age: "二十多岁",
     profile: "一位入行五年的男设计师，脾气好，从来不会拒绝人。",
     scene: "方案改到第九稿，客户半夜来电话，说还是第一稿好。",
     traits: "隐忍, 客气, 疲惫",
     transcript: "第一稿是吧？好的，没问题。我就是想再确认一下，这回，是真的定了吧？"}
  - {id: zh-opera-teacher, language: zh, category: work, age: "六十多岁",
     profile: "一位唱了四十年青衣的女演员，嗓子坏了以后专心带徒弟。",
     scene: "徒弟头一回挑大梁就得了满堂彩，兴冲冲地跑回后台。",
     traits: "严厉, 矜持, 惜才",
     transcript: "叫两声好就找不着北啦？第二段抢了半拍。不过末了那一句，倒还像那么回事。"}
  - {id: zh-site-foreman, language: zh, category: work, age: "四十多岁",
     profile: "一位包工头，工人都是他从老家带出来的，早年亲眼见过工友坠楼。",
     scene: "他一抬头，发现新来的小伙子在脚手架上没系安全绳。",
     traits: "粗犷, 急躁, 重情义",
     transcript: "站那儿别动！绳子呢？先扣上！你要有个三长两短，我回去怎么跟你爹交代？"}
  - {id: en-stolen-credit, language: en, category: conflict, age: "30s",
     profile: "A research chemist who avoids quarrels. She spent four years on one discovery.",
     scene: "Her supervisor has published it without her name, and asks what is wrong.",
     traits: "quiet, precise, resolute",
     transcript: "I read it twice, in case I'd missed it. You thanked the people who lent us the freezer. You didn't thank me."}
  - {id: en-farm-offer, language: en, category: conflict, age: "60s",
     profile: "A sheep farmer on land that his family has worked for five generations. He is deep in debt.",
     scene: "A developer raises the offer for the third time and slides a cheque across the table.",
     traits: "stubborn, courteous, rooted",
     transcript: "That's a lot of money. More than it's worth, I dare say. Now finish your tea, and shut the gate behind you."}
  - {id: en-band-split, language: en, category: conflict, age: "20s",
     profile: "A drummer who has driven the van and paid the bills for his band since school.",
     scene: "He learns from a poster that the singer has signed a solo deal.",
     traits: "sardonic, hot-tempered, devoted",
     transcript: "No, it's a lovely poster. Really. Were you going to tell me, or was I meant to buy a ticket?"}
  - {id: zh-old-debt, language: zh, category: conflict, age: "四十多岁",
     profile: "一位开小卖部的男店主，五年前把积蓄借给了发小，一直没好意思催。",
     scene: "他正为母亲的手术费发愁，却撞见发小刚提了新车。",
     traits: "老实, 好面子, 重感情",
     transcript: "车不错啊。那个，我本来不想张这个嘴的。可我妈下礼拜手术，那钱，你看是不是……"}
  - {id: zh-marriage-pressure, language: zh, category: conflict, age: "三十多岁",
     profile: "一位在大城市打拼的女律师，在长辈面前一直是乖乖女。",
     scene: "年夜饭上，亲戚第三次说她不结婚就是不孝，她放下了筷子。",
     traits: "克制, 独立, 伶牙俐齿",
     transcript: "二姨，我敬您是长辈，前两回都没吭声。我过得挺好，真的。这事儿，往后就别提了。"}
  - {id: zh-withheld-deposit, language: zh, category: conflict, age: "二十多岁",
     profile: "一个刚毕业的女生，头一回自己租房，平时连退货都不好意思开口。",
     scene: "房东找借口不退押金，她鼓起勇气翻出入住时拍的照片。",
     traits: "腼腆, 细心, 有韧劲",
     transcript: "阿姨，这道印子我搬来那天就有，您看，照片上有日期。押金，您今天必须退给我。"}
  - {id: en-all-clear, language: en, category: milestone, age: "40s",
     profile: "A primary school teacher who has joked her way through two years of cancer treatment.",
     scene: "The consultant says that the scan is clear, and for once she has no joke.",
     traits: "witty, brave, guarded",
     transcript: "Clear. As in, nothing there? Sorry, could you say it again? I'd only practised for the other answer."}
  - {id: en-first-book, language: en, category: milestone, age: "60s",
     profile: "A retired bricklayer who hid for sixty years that he could not read.",
     scene: "He has just read a whole picture book aloud to his granddaughter.",
     traits: "humble, determined, gentle",
     transcript: "The end. Well, how about that? Every word. Go on, fetch another one. A short one, mind."}
  - {id: en-team-sheet, language: en, category: milestone, age: "late teens",
     profile: "A goalkeeper who has sat on the bench for three seasons. Her father drove her to every match.",
     scene: "She rings him from the corridor, trying not to be overheard by the team.",
     traits: "eager, modest, excitable",
     transcript: "Dad, don't shout, okay? I'm starting. Tomorrow, in the final! Dad, I said don't shout!"}
  - {id: zh-third-attempt, language: zh, category: milestone, age: "二十多岁",
     profile: "一个考了三次研究生的小伙子，白天送快递，晚上看书。",
     scene: "他在路边查到录取名单，反复核对之后给母亲打电话。",
     traits: "内向, 执着, 孝顺",
     transcript: "妈，你先坐下。有我，名单上有我！没看错，考号我对了三遍。哎呀，你哭啥呀。"}
  - {id: zh-own-flat, language: zh, category: milestone, age: "四十多岁",
     profile: "一位在城里做了十八年保洁的女工，带着孩子搬过十一次家。",
     scene: "她拿到了自己房子的钥匙，和女儿站在空荡荡的客厅里。",
     traits: "勤快, 朴实, 乐观",
     transcript: "这墙啊，你想贴啥就贴啥，想钉钉子就钉钉子。咱娘儿俩，再也不用搬了。"}
  - {id: zh-last-lesson, language: zh, category: milestone, age: "六十多岁",
     profile: "一位教了三十八年语文的男教师，以爱拖堂出名。",
     scene: "退休前最后一节课，下课铃响了，学生们谁也没动。",
     traits: "儒雅, 风趣, 念旧",
     transcript: "平时铃一响，跑得比兔子还快，今天这是怎么了？好啦，这回不拖堂了。下课。"}
  - {id: en-noise-downstairs, language: en, category: suspense, age: "late teens",
     profile: "A student looking after her little brother. She is afraid of the dark and has never told him.",
     scene: "Glass breaks downstairs at midnight. She wakes him and pretends that it is a game.",
     traits: "resourceful, caring, frightened",
     transcript: "Hey, wake up. We're playing hide and seek, all right? Into the wardrobe, and not a sound until I say."}
  - {id: en-one-more-question, language: en, category: suspense, age: "60s",
     profile: "A fraud investigator who lets people take her for a forgetful old lady.",
     scene: "On her way out, she turns back to a suspect who has just said too much.",
     traits: "shrewd, patient, disarming",
     transcript: "You've been so kind. Oh, just one thing. How did you know it was a blue folder? I don't believe I said."}
  - {id: en-flooding-cave, language: en, category: suspense, age: "30s",
     profile: "A caving guide who has never lost a client. He ignored this morning's rain warning.",
     scene: "The water is rising behind the group, and he does not want them to run.",
     traits: "steady, practical, guilt-ridden",
     transcript: "Right, small change of plan, we'll take the upper way. No need to look back. Just a little quicker, please."}
  - {id: zh-stakeout, language: zh, category: suspense, age: "五十多岁",
     profile: "一位快退休的老刑警，追同一个逃犯追了十二年。",
     scene: "蹲守到第四夜，目标终于露面，身边的徒弟急着要冲出去。",
     traits: "老练, 沉得住气, 执拗",
     transcript: "别动，烟掐了。是他，走路那样儿我认得。再等等，等他掏钥匙……上！"}
  - {id: zh-followed-home, language: zh, category: suspense, age: "二十多岁",
     profile: "一位刚下夜班的女护士，独自租住在老小区，遇事不慌。",
     scene: "她发觉有人一路尾随，便掏出没电的手机假装通话。",
     traits: "机警, 镇定, 胆大心细",
     transcript: "喂，哥，我到巷口了。你跟爸都下来啦？哦，看见了看见了，你们站那儿别动啊。"}
  - {id: zh-stolen-vase, language: zh, category: suspense, age: "五十多岁",
     profile: "一位在古玩行里做了半辈子的女掌柜，从没看走过眼。",
     scene: "来路不明的客人拿出一只瓷瓶，她认出正是师父家当年失窃的那只。",
     traits: "精明, 不动声色, 记仇",
     transcript: "东西是好东西。您先喝口茶，不急。我多句嘴，这瓶子，您是打哪儿得来的？"}
