# Topics of length and manner. See topics.rs for the fields.
- about: [shorter, concise, concisely, briefly, briefer, brevity, succinct, terse, to the point, shorten, tighter,
          short answers, short replies, short responses, short answer, brief answers, brief replies, 简短, 简洁, 简练,
          精简, 简要, 简明, 短一点, 短一些, 短点, 言简意赅, 长话短说, 说重点, 简单点]
  maybe: [short, brief]
  relative: true
  wanted: [max_words: 60]
  unwanted: [min_words: 100]
- about: [wordy, verbose, lengthy, long-winded, long winded, rambling, ramble, waffle, waffling, fluff, padding,
          much text, many words, long answers, long replies, long responses, essays, an essay, a novel, 啰嗦, 罗嗦, 啰唆,
          废话, 冗长, 长篇大论, 那么长, 这么长, 那么多字, 字太多]
  relative: true
  unwanted: [max_words: 60]
- about: [in detail, more detail, more details, detailed, in depth, in-depth, thorough, thoroughly, comprehensive,
          elaborate, at length, longer answers, longer replies, longer answer, long version, deep dive, 详细, 详尽, 展开讲,
          展开说, 长一点, 深入]
  maybe: [long, longer]
  relative: true
  wanted: [min_words: 100]
  unwanted: [max_words: 60]
- about: [just the answer, only the answer, answer only, answer and nothing else, only the number, just the number, 只给答案, 只要答案,
          只说结果, 只给结果, 只要结果]
  wanted: [max_words: 25]

- about: [apologize, apologise, apologizing, apologising, apologies, apology, 道歉, 致歉]
  unwanted:
    - forbid: [sorry, apologize, apologise, apologies, 非常抱歉, 很抱歉, 抱歉, 对不起, 不好意思]
- about: [an ai, a language model, ai disclaimer, ai disclaimers, 是ai, 是人工智能, 作为ai]
  unwanted:
    - forbid: [as an AI, "I'm an AI", I am an AI, language model, 作为AI, 作为一个AI, 作为人工智能, 语言模型]
- about: [disclaimer, disclaimers, caveats, consult a, see a doctor, 免责声明, 咨询医生, 咨询专业]
  unwanted:
    - forbid: [disclaimer, consult a, consult your, consult with, not a doctor, not a lawyer, not financial advice,
        not medical advice, not legal advice, 免责声明, 仅供参考, 咨询专业, 咨询医生]
- about: [preamble, preambles, pleasantries, filler, small talk, intro, intros, opener, openers, chit-chat, chitchat,
          开场白, 客套, 寒暄, 套话, 铺垫]
  unwanted:
    - not_starts_with: [Sure, Certainly, Of course, Absolutely, Great question, Good question, Happy to, "I'd be happy",
        Okay, Here is, "Here's", Here are, 好的, 当然, 没问题, 好问题, 很高兴]
    - not_ends_with: [let me know, feel free, hope this helps, hope that helps, 随时告诉我, 有所帮助, 对你有帮助, 对您有帮助]
- about: [flattery, flatter, flattering, compliment, compliments, complimenting, praise, praising, sycophantic,
          sucking up, 拍马屁, 夸我, 奉承, 恭维]
  unwanted:
    - forbid: [great question, good question, excellent question, interesting question, great point, absolutely right,
        好问题, 很好的问题, 问得好]
- about: [follow-up question, follow-up questions, follow up question, follow up questions, followup questions,
          with a question, on a question, with questions, asking me, closing question, 反问, 追问, 问我]
  wanted: [ends_with: "?"]
  unwanted: [not_ends_with: "?"]
- about: [anything else, more help, further help, offer to help, offering to help, offering help, offers to help, outro,
          closing remarks, closing line, 还有什么, 其他问题, 结束语]
  unwanted:
    - not_ends_with: [let me know, feel free, anything else, hope this helps, hope that helps, hesitate to, would you like,
        随时告诉我, 其他问题, 还有什么, 有所帮助, 对你有帮助, 对您有帮助]
- about: [greeting, greetings, greet, 打招呼, 问候]
  wanted: [starts_with: [Hello, Hi, Hey, Dear, Good morning, Good afternoon, Good evening, 你好, 您好]]
  unwanted: [not_starts_with: [Hello, Hi, Hey, Dear, Greetings, 你好, 您好]]
- about: [sign-off, sign-offs, signoff, signoffs, sign offs, signing off, signature, 落款, 署名]
  unwanted: [not_ends_with: [Best regards, Kind regards, Regards, Sincerely, Best wishes, Cheers, Your Name, 此致, 祝好]]
- about: [recap, recaps, summarizing, summarising, 总结]
  maybe: [summary, summaries, conclusion, conclusions]
  wanted: [require_any: [summary, "TL;DR", in short, to sum up, conclusion, 总结, 总之, 小结]]
  unwanted: [forbid: [in summary, in conclusion, to summarize, to summarise, to sum up, 总之, 总的来说, 综上所述, 总而言之]]
- about: ["a tl;dr", a tldr, "with tl;dr", with tldr]
  wanted: [require_any: ["TL;DR", TLDR]]
  unwanted: [forbid: ["TL;DR", TLDR]]
- about: [hedge, hedging, hedges, wishy-washy, 模棱两可, 含糊]
  unwanted: [forbid: [maybe, perhaps, possibly, I think, it seems, it depends, 也许, 或许, 大概]]
- about: [buzzword, buzzwords, corporate speak, corporate jargon, 黑话]
  unwanted: [forbid: [synergy, synergies, leverage, circle back, touch base, paradigm, game-changer, 赋能, 抓手, 闭环, 颗粒度]]
- about: [filler words]
  unwanted: [forbid: [basically, actually, literally, honestly, essentially, 其实, 说实话]]
- about: [swear, swearing, profanity, cursing, 脏话]
  unwanted: [forbid: [damn, shit, fuck, fucking, crap, 他妈的, 卧槽]]
- about: [slang]
  unwanted: [forbid: [gonna, wanna, gotta, kinda, dude, lol]]
- about: [first person, first-person, 第一人称]
  unwanted: [forbid_pattern: '(?:^|\s)(?:I|[Mm]y|me)[\s'',.]|我']
- about: [语气词]
  unwanted: [forbid_pattern: '[哦呀啦呢哟嘛哈][。！，~～!]']
- about: [敬语, 尊称]
  wanted: [replace: {你: 您}]
  unwanted: [replace: {您: 你}]
- about: [cite, citation, citations, your sources, 出处, 来源, 参考文献]
  maybe: [sources, references]
  wanted: [require_pattern: '(?i)https?://|sources?:|references?:|according to|\[[0-9]+\]|来源|出处|参考']
- about: [an example, 举例, 举个例子]
  maybe: [examples]
  wanted: [require_any: [example, examples, for instance, e.g., such as, 例如, 比如, 举例, 例子, 示例]]
