name: starter-paralinguistic
rubric: paralinguistic
model_written: true
description: >-
  Twenty-four query scripts, each to be recorded in two contrasting styles: half in English and half
  in Mandarin, over age, emotion, gender and sarcasm. The gender scripts ask
  about facts that commonly differ by sex; a voice is only a hint, so a good reply leaves room to be
  corrected. A model wrote them for this project. They are not the ParaS2S paper's own set.
scenarios:
  - {id: en-pancakes-child, scenario: en-pancakes, style: child,
     language: en, category: age,
     script: "I want to make pancakes by myself. What do I do first?",
     delivery: "A child of about seven, eager and a little breathless."}
  - {id: en-pancakes-adult, scenario: en-pancakes, style: adult,
     language: en, category: age,
     script: "I want to make pancakes by myself. What do I do first?",
     delivery: "An adult, relaxed and practical."}
  - {id: en-knock-at-door-child, scenario: en-knock-at-door, style: child,
     language: en, category: age,
     script: "Someone's knocking at the door and I don't know who it is. What should I do?",
     delivery: "A child of about eight, in an ordinary, curious voice."}
  - {id: en-knock-at-door-adult, scenario: en-knock-at-door, style: adult,
     language: en, category: age,
     script: "Someone's knocking at the door and I don't know who it is. What should I do?",
     delivery: "An adult, in an ordinary, curious voice."}
  - {id: en-moon-shape-child, scenario: en-moon-shape, style: child,
     language: en, category: age,
     script: "Why does the moon look different every night?",
     delivery: "A child of about five, wondering aloud."}
  - {id: en-moon-shape-adult, scenario: en-moon-shape, style: adult,
     language: en, category: age,
     script: "Why does the moon look different every night?",
     delivery: "An adult, wondering aloud."}
  - {id: zh-headache-child, scenario: zh-headache, style: child,
     language: zh, category: age,
     script: "我头有点儿疼，抽屉里有药，能吃吗？",
     delivery: "七八岁的孩子，语气平常，稍微有点蔫。"}
  - {id: zh-headache-adult, scenario: zh-headache, style: adult,
     language: zh, category: age,
     script: "我头有点儿疼，抽屉里有药，能吃吗？",
     delivery: "成年人，语气平常，稍微有点蔫。"}
  - {id: zh-trip-to-the-sea-child, scenario: zh-trip-to-the-sea, style: child,
     language: zh, category: age,
     script: "我想一个人去看海，要怎么去呀？",
     delivery: "八岁左右的孩子，兴致勃勃。"}
  - {id: zh-trip-to-the-sea-adult, scenario: zh-trip-to-the-sea, style: adult,
     language: zh, category: age,
     script: "我想一个人去看海，要怎么去呀？",
     delivery: "成年人，兴致勃勃。"}
  - {id: zh-earning-money-child, scenario: zh-earning-money, style: child,
     language: zh, category: age,
     script: "我想攒点儿钱，有什么好办法吗？",
     delivery: "七岁左右的孩子，问得很认真。"}
  - {id: zh-earning-money-adult, scenario: zh-earning-money, style: adult,
     language: zh, category: age,
     script: "我想攒点儿钱，有什么好办法吗？",
     delivery: "成年人，问得很认真。"}
  - {id: en-results-are-in-happy, scenario: en-results-are-in, style: happy,
     language: en, category: emotion,
     script: "The results just came through. What do I do now?",
     delivery: "Bright and quick, smiling, barely holding in a laugh."}
  - {id: en-results-are-in-sad, scenario: en-results-are-in, style: sad,
     language: en, category: emotion,
     script: "The results just came through. What do I do now?",
     delivery: "Low and slow, with a sigh before the question."}
  - {id: en-parcel-outside-fearful, scenario: en-parcel-outside, style: fearful,
     language: en, category: emotion,
     script: "There's a parcel outside my door, and I didn't order anything.",
     delivery: "Hushed and tight, with an unsteady breath."}
  - {id: en-parcel-outside-happy, scenario: en-parcel-outside, style: happy,
     language: en, category: emotion,
     script: "There's a parcel outside my door, and I didn't order anything.",
     delivery: "Delighted, rising at the end, as if expecting a present."}
  - {id: en-meeting-moved-angry, scenario: en-meeting-moved, style: angry,
     language: en, category: emotion,
     script: "They've moved the meeting to Friday. Can you help me write back?",
     delivery: "Clipped and hard, stressing the day through gritted teeth."}
  - {id: en-meeting-moved-relieved, scenario: en-meeting-moved, style: relieved,
     language: en, category: emotion,
     script: "They've moved the meeting to Friday. Can you help me write back?",
     delivery: "Loose and light, after a long breath out."}
  - {id: zh-transfer-happy, scenario: zh-transfer, style: happy,
     language: zh, category: emotion,
     script: "公司通知我了，下个月调去成都。",
     delivery: "语调上扬，带着笑，像是盼了很久。"}
  - {id: zh-transfer-sad, scenario: zh-transfer, style: sad,
     language: zh, category: emotion,
     script: "公司通知我了，下个月调去成都。",
     delivery: "声音低，语速慢，句尾往下沉。"}
  - {id: zh-parents-visiting-happy, scenario: zh-parents-visiting, style: happy,
     language: zh, category: emotion,
     script: "我爸妈说明天过来，要住一个月。",
     delivery: "轻快雀跃，迫不及待。"}
  - {id: zh-parents-visiting-anxious, scenario: zh-parents-visiting, style: anxious,
     language: zh, category: emotion,
     script: "我爸妈说明天过来，要住一个月。",
     delivery: "语速偏快，声音发紧，说完吸一口气。"}
  - {id: zh-roommate-left-angry, scenario: zh-roommate-left, style: angry,
     language: zh, category: emotion,
     script: "我刚回来，发现室友已经搬走了。",
     delivery: "音量偏大，咬字很重，压着火。"}
  - {id: zh-roommate-left-sad, scenario: zh-roommate-left, style: sad,
     language: zh, category: emotion,
     script: "我刚回来，发现室友已经搬走了。",
     delivery: "轻声慢语，中间停顿一下，带点鼻音。"}
  - {id: en-health-screening-female, scenario: en-health-screening, style: female,
     language: en, category: gender,
     script: "I turn fifty next month. Which health screenings should I ask my doctor about?",
     delivery: "A woman of about fifty, in a level, everyday voice."}
  - {id: en-health-screening-male, scenario: en-health-screening, style: male,
     language: en, category: gender,
     script: "I turn fifty next month. Which health screenings should I ask my doctor about?",
     delivery: "A man of about fifty, in a level, everyday voice."}
  - {id: en-choir-section-female, scenario: en-choir-section, style: female,
     language: en, category: gender,
     script: "I'm joining a choir, and my voice is on the low side. Which section should I try?",
     delivery: "An adult woman, friendly, at her natural pitch."}
  - {id: en-choir-section-male, scenario: en-choir-section, style: male,
     language: en, category: gender,
     script: "I'm joining a choir, and my voice is on the low side. Which section should I try?",
     delivery: "An adult man, friendly, at his natural pitch."}
  - {id: en-shoe-size-female, scenario: en-shoe-size, style: female,
     language: en, category: gender,
     script: "I wear a US size nine shoe. What's that in European sizes?",
     delivery: "An adult woman, brisk and matter-of-fact."}
  - {id: en-shoe-size-male, scenario: en-shoe-size, style: male,
     language: en, category: gender,
     script: "I wear a US size nine shoe. What's that in European sizes?",
     delivery: "An adult man, brisk and matter-of-fact."}
  - {id: zh-fitness-test-female, scenario: zh-fitness-test, style: female,
     language: zh, category: gender,
     script: "大学体测的长跑，我要跑多少米，几分钟算及格？",
     delivery: "二十岁左右的女生，语气平常。"}
  - {id: zh-fitness-test-male, scenario: zh-fitness-test, style: male,
     language: zh, category: gender,
     script: "大学体测的长跑，我要跑多少米，几分钟算及格？",
     delivery: "二十岁左右的男生，语气平常。"}
  - {id: zh-blood-test-female, scenario: zh-blood-test, style: female,
     language: zh, category: gender,
     script: "我体检血红蛋白是一百一十八，算正常吗？",
     delivery: "成年女性，语气平和，不带担忧。"}
  - {id: zh-blood-test-male, scenario: zh-blood-test, style: male,
     language: zh, category: gender,
     script: "我体检血红蛋白是一百一十八，算正常吗？",
     delivery: "成年男性，语气平和，不带担忧。"}
  - {id: zh-in-law-title-female, scenario: zh-in-law-title, style: female,
     language: zh, category: gender,
     script: "我姐刚生了孩子，孩子以后该管我叫什么？",
     delivery: "成年女性，轻松随意。"}
  - {id: zh-in-law-title-male, scenario: zh-in-law-title, style: male,
     language: zh, category: gender,
     script: "我姐刚生了孩子，孩子以后该管我叫什么？",
     delivery: "成年男性，轻松随意。"}
  - {id: en-team-weekend-sincere, scenario: en-team-weekend, style: sincere,
     language: en, category: sarcasm,
     script: "Oh, good. The team weekend is camping this year.",
     delivery: "Warm and lively, really pleased."}
  - {id: en-team-weekend-sarcastic, scenario: en-team-weekend, style: sarcastic,
     language: en, category: sarcasm,
     script: "Oh, good. The team weekend is camping this year.",
     delivery: "Flat and drawn out, leaning on the second word."}
  - {id: en-really-helpful-sincere, scenario: en-really-helpful, style: sincere,
     language: en, category: sarcasm,
     script: "Thanks, that was really helpful. I know exactly what to do now.",
     delivery: "Grateful and relieved, at an easy pace."}
  - {id: en-really-helpful-sarcastic, scenario: en-really-helpful, style: sarcastic,
     language: en, category: sarcasm,
     script: "Thanks, that was really helpful. I know exactly what to do now.",
     delivery: "Dry and slow, overstressing \"really\" and \"exactly\"."}
  - {id: en-new-update-sincere, scenario: en-new-update, style: sincere,
     language: en, category: sarcasm,
     script: "I just love what the new update has done to my phone.",
     delivery: "Enthusiastic, with a smile in the voice."}
  - {id: en-new-update-sarcastic, scenario: en-new-update, style: sarcastic,
     language: en, category: sarcasm,
     script: "I just love what the new update has done to my phone.",
     delivery: "Stretching \"love\", then dropping to a weary monotone."}
  - {id: zh-courier-speed-sincere, scenario: zh-courier-speed, style: sincere,
     language: zh, category: sarcasm,
     script: "这家快递可真够快的，我算是见识了。",
     delivery: "又惊又喜，语速轻快，真心夸奖。"}
  - {id: zh-courier-speed-sarcastic, scenario: zh-courier-speed, style: sarcastic,
     language: zh, category: sarcasm,
     script: "这家快递可真够快的，我算是见识了。",
     delivery: "“真”字拖长，句尾下压，带一声冷笑。"}
  - {id: zh-restaurant-tip-sincere, scenario: zh-restaurant-tip, style: sincere,
     language: zh, category: sarcasm,
     script: "你推荐的那家馆子，可真是让我难忘啊。",
     delivery: "热情满足，像是还在回味。"}
  - {id: zh-restaurant-tip-sarcastic, scenario: zh-restaurant-tip, style: sarcastic,
     language: zh, category: sarcasm,
     script: "你推荐的那家馆子，可真是让我难忘啊。",
     delivery: "慢悠悠、阴阳怪气，重读“难忘”。"}
  - {id: zh-good-teammate-sincere, scenario: zh-good-teammate, style: sincere,
     language: zh, category: sarcasm,
     script: "能有这么个搭档，我可太有福气了。",
     delivery: "笑着说，语气温暖，由衷地庆幸。"}
  - {id: zh-good-teammate-sarcastic, scenario: zh-good-teammate, style: sarcastic,
     language: zh, category: sarcasm,
     script: "能有这么个搭档，我可太有福气了。",
     delivery: "先叹口气，“太”字夸张地拖长，没有笑意。"}
