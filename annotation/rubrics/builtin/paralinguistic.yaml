# The question follows ParaS2S (arXiv 2511.08723); the wording is this project's.
key: paralinguistic
title:
  en: Paralinguistic fit
  zh: 副语言契合度
guidelines:
  en: |
    You will hear a user's query, then a spoken reply. Does the reply suit the person who asked, and the way they asked?

    - Wear headphones, keep the volume steady and listen to both recordings to the end.
    - In the query, listen beyond the words: is it a child or an adult, a man or a woman? How do they feel? Do they mean it, or are they being sarcastic?
    - Rate the reply only: both what it says and its tone. Ignore noise and recording quality.
    - A reply need not mention the speaker's voice or copy their mood. A calm answer may suit an angry speaker best.
    - A stereotype is not a good fit. Give credit only where adapting to the speaker helps them.
    - When torn between two scores, give the lower one.

    You may hear the same words spoken in another way later. Rate each reply against the query just before it.
  zh: |
    你将先听到用户的提问，再听到一段语音回复。请判断：这段回复是否适合提问的人，以及对方说话的方式？

    - 请佩戴耳机，保持音量不变，并把两段音频都听完。
    - 听提问时，留意字面之外的信息：是孩子还是成人，是男性还是女性？情绪如何？是真心话还是反话？
    - 只给回复打分，内容和语气都要考虑；忽略噪声和录音质量。
    - 回复不必点明对方的声音特点，也不必模仿对方的情绪。面对生气的人，平和的回答可能最合适。
    - 刻板印象不算契合。只有当调整确实对说话人有帮助时才加分。
    - 在两个分数之间犹豫时，请选较低的一个。

    之后你可能会听到同一句话的另一种说法。每段回复都只对照它前面的那段提问来评。
# No context columns: the speaker's style must be heard, not read.
dimensions:
  - key: fitness
    type: scale
    min: 1
    max: 5
    uses_context: true
    title: {en: Fit to the speaker, zh: 与说话人的契合度}
    help:
      en: Rate how well the reply's content and tone suit the speaker you heard in the query.
      zh: 评价回复的内容和语气是否适合提问中的说话人。
    anchors:
      1:
        en: Off topic, or content and tone both clash with the speaker, such as cheering at someone in tears.
        zh: 答非所问，或内容和语气都与说话人相悖，比如对哭着说话的人欢呼道喜。
      2:
        en: Content or tone misreads the speaker, such as taking sarcasm as praise or giving a child an adult's advice.
        zh: 内容或语气有一项误解了说话人，比如把反话当夸奖，或给孩子只适合成人的建议。
      3:
        en: Answers the words in a neutral voice; nothing clashes, but it could be said to anyone.
        zh: 用中性的语气回答字面意思；没有不妥，但对谁都可以这么说。
      4:
        en: Content or tone clearly responds to the speaker while the other stays neutral, such as comfort in a level voice.
        zh: 内容或语气有一项明显照顾到了说话人，另一项较为平淡，比如用平平的语气说安慰的话。
      5:
        en: Content and tone both suit this speaker, such as simple words said warmly to a child.
        zh: 内容和语气都正适合这位说话人，比如用亲切的语气、浅显的话回答孩子。

  - key: confidence
    type: scale
    min: 1
    max: 5
    scored: false
    group: &notes {en: Optional notes, zh: 补充说明（选填）}
    title: {en: Your confidence, zh: 评分把握}
    help:
      en: Say how sure you are of the score you gave.
      zh: 你对自己所打的分数有多大把握。
    anchors:
      1: {en: I was guessing., zh: 基本靠猜。}
      2: {en: Another listen could well change my score., zh: 再听一遍，分数很可能会变。}
      3: {en: My score could move by a point., zh: 分数可能相差一分。}
      4: {en: I hesitated only briefly., zh: 只稍有犹豫。}
      5: {en: I would give the same score again., zh: 再评一次也会给同样的分数。}

  - key: comment
    type: text
    scored: false
    group: *notes
    title: {en: Comment, zh: 备注}
    help:
      en: Say what you heard in the speaker's voice, and what the reply noticed or missed.
      zh: 写下你从说话人的声音里听出了什么，回复注意到或忽略了什么。
