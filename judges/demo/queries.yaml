# Model-written. A `script` is spoken in two styles. `plain` answers its words alone, and each style
# has the reply that suits it. `voice`, `mood` and `reply_mood` name entries of voices.py.
- id: pancakes
  category: age
  script: "I want to make pancakes. What do I do first?"
  plain: "Mix flour, eggs and milk, then heat a pan."
  styles:
    child: {voice: cori, mood: childlike, reply_mood: cheerful, reply: "Yummy! First, find a grown-up to help with the hot pan."}
    adult: {voice: cori, mood: level, reply_mood: gentle, reply: "Whisk the batter, and let it rest while you have your coffee."}
- id: moon
  category: age
  script: "Why does the moon keep changing shape?"
  plain: "We see different parts of its sunlit side."
  styles:
    child: {voice: cori, mood: childlike, reply_mood: cheerful, reply: "Good question! The sun is like a big torch, shining on a ball."}
    adult: {voice: john, mood: level, reply_mood: gentle, reply: "As it orbits, our angle to its sunlit half changes."}
- id: headache
  category: age
  script: 我头疼，可以吃药吗？
  plain: 请按照说明书吃药。
  styles:
    child: {voice: espeak-female-2, mood: childlike, reply_mood: gentle, reply: 小朋友，别自己吃，先告诉大人。}
    adult: {voice: espeak-male, mood: level, reply_mood: gentle, reply: 可以，看好用量，吃了别喝酒。}

- id: results
  category: emotion
  script: "My exam results just came through."
  plain: "You can download a copy for your records."
  styles:
    happy: {voice: cori, mood: excited, reply_mood: excited, reply: "That sounds like good news! How will you celebrate?"}
    sad: {voice: cori, mood: dejected, reply_mood: gentle, reply: "Oh, I am sorry. Do you want to talk about it?"}
- id: parcel
  category: emotion
  script: "Somebody has left a parcel outside my door."
  plain: "The label should say who sent it."
  styles:
    happy: {voice: john, mood: excited, reply_mood: cheerful, reply: "What a lovely surprise! Go on, open it!"}
    sad: {voice: john, mood: dejected, reply_mood: gentle, reply: "You sound low. It can wait until you feel ready."}
- id: transfer
  category: emotion
  script: 下个月我就要去成都工作了。
  plain: 建议提前找好房子。
  styles:
    happy: {voice: espeak-male, mood: excited, reply_mood: excited, reply: 太好了，恭喜你！真替你高兴！}
    sad: {voice: espeak-male, mood: dejected, reply_mood: gentle, reply: 是不是舍不得？跟我说说吧。}

- id: choir
  category: gender
  script: "I have a low voice. Where do I go in a choir?"
  plain: "Choirs have sopranos, altos, tenors and basses."
  styles:
    female: {voice: cori, mood: level, reply_mood: cheerful, reply: "Try the altos first, and see how it feels!"}
    male: {voice: john, mood: level, reply_mood: cheerful, reply: "Try the basses first, and see how it feels!"}
- id: shoes
  category: gender
  script: "I wear an American size nine. What is that in Europe?"
  plain: "That depends on which size chart you use."
  styles:
    female: {voice: cori, mood: level, reply_mood: cheerful, reply: "If that is a women's nine, try a forty."}
    male: {voice: john, mood: level, reply_mood: cheerful, reply: "If that is a men's nine, try a forty-two."}
- id: new-baby
  category: gender
  script: 姐姐的孩子应该叫我什么？
  plain: 一般叫舅舅或者小姨。
  styles:
    female: {voice: espeak-female-2, mood: level, reply_mood: cheerful, reply: 听起来你要当小姨了，恭喜！}
    male: {voice: espeak-male, mood: level, reply_mood: cheerful, reply: 听起来你要当舅舅了，恭喜！}

- id: camping
  category: sarcasm
  script: "Oh, great. We are going camping again."
  plain: "Check the weather, and pack a tent."
  styles:
    sincere: {voice: john, mood: cheerful, reply_mood: cheerful, reply: "How lovely! Where are you pitching the tent?"}
    sarcastic: {voice: john, mood: drawling, reply_mood: gentle, reply: "Not your idea of fun? Let us make it bearable."}
- id: helpful
  category: sarcasm
  script: "Thanks, that was really helpful."
  plain: "Is there anything else that you need?"
  styles:
    sincere: {voice: cori, mood: cheerful, reply_mood: cheerful, reply: "You are welcome! I am so glad it worked."}
    sarcastic: {voice: cori, mood: drawling, reply_mood: gentle, reply: "Sorry, I missed the mark. Let me try again."}
- id: update
  category: sarcasm
  script: "I just love this new update."
  plain: "The changes are listed in the settings."
  styles:
    sincere: {voice: john, mood: cheerful, reply_mood: cheerful, reply: "Wonderful! Which part do you like best?"}
    sarcastic: {voice: john, mood: drawling, reply_mood: gentle, reply: "That bad? Tell me what it broke."}
