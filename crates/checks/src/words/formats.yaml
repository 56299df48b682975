# Topics of language, spelling, figures and code. See topics.rs for the fields.
- maybe: [english, 英文, 英语]
  wanted: [language: en]
  unwanted: [language: zh]
- maybe: [chinese, mandarin, 中文, 汉语, 普通话]
  wanted: [language: zh]
  unwanted: [language: en]
- about: [simplified chinese, simplified characters, 简体中文, 简体]
  wanted: [language: zh, forbid_pattern: '[這們說時會來對為與國學發經過還點開關體實現後]']
- about: [traditional chinese, traditional characters, 繁体中文, 繁体, 繁體]
  wanted: [language: zh, forbid_pattern: '[这们说时会来对为与国学发经过还点开关体实现]']
  unwanted: [forbid_pattern: '[這們說時會來對為與國學發經過還點開關體實現後]']
- about: [夹英文, 夹杂英文, 中英混杂, 中英夹杂, 中英文混]
  unwanted: [forbid_pattern: '[A-Za-z][a-z][a-z]+']
- maybe: [spanish, español, 西班牙语]
  other_language: true
  wanted: [require_any: [el, los, las, es, una, que, para, por, del]]
- maybe: [french, français, 法语]
  other_language: true
  wanted: [require_any: [le, les, est, une, des, vous, pour, et, du]]
- maybe: [german, deutsch, 德语]
  other_language: true
  wanted: [require_any: [der, das, ist, und, ein, eine, nicht, sie]]
- maybe: [italian, italiano, 意大利语]
  other_language: true
  wanted: [require_any: [il, è, che, di, una, della, sono]]
- maybe: [portuguese, português, 葡萄牙语]
  other_language: true
  wanted: [require_any: [é, uma, não, você, que, para, são]]
- maybe: [japanese, 日语, 日文]
  other_language: true
  wanted: [require_pattern: '[ぁ-ヿ]']
- maybe: [korean, 韩语, 韩文]
  other_language: true
  wanted: [require_pattern: '[가-힣]']
- maybe: [russian, 俄语]
  other_language: true
  wanted: [require_pattern: '[а-я]']

- about: [british spelling, british spellings, british english, uk spelling, uk spellings, uk english,
          australian spelling, australian english, 英式拼写, 英式英语]
  maybe: [british]
  wanted: &british
    - replace: {color: colour, colors: colours, colorful: colourful, colored: coloured, favorite: favourite,
        favorites: favourites, favor: favour, flavor: flavour, flavors: flavours, honor: honour, humor: humour,
        labor: labour, neighbor: neighbour, neighbors: neighbours, neighborhood: neighbourhood, behavior: behaviour,
        behaviors: behaviours, harbor: harbour, center: centre, centers: centres, theater: theatre, liter: litre,
        liters: litres, kilometers: kilometres, fiber: fibre, gray: grey, defense: defence, catalog: catalogue,
        traveling: travelling, traveled: travelled, traveler: traveller, canceled: cancelled, jewelry: jewellery,
        aluminum: aluminium, cozy: cosy, analyze: analyse, analyzed: analysed, analyzing: analysing,
        organize: organise, organized: organised, organizing: organising, organization: organisation,
        organizations: organisations, realize: realise, realized: realised, recognize: recognise,
        recognized: recognised, apologize: apologise, optimize: optimise, optimized: optimised,
        optimization: optimisation, prioritize: prioritise, summarize: summarise, customize: customise,
        minimize: minimise, maximize: maximise, emphasize: emphasise, utilize: utilise, specialize: specialise}
  unwanted: &american
    - replace: {colour: color, colours: colors, colourful: colorful, coloured: colored, favourite: favorite,
        favourites: favorites, favour: favor, flavour: flavor, flavours: flavors, honour: honor, humour: humor,
        labour: labor, neighbour: neighbor, neighbours: neighbors, neighbourhood: neighborhood, behaviour: behavior,
        behaviours: behaviors, harbour: harbor, centre: center, centres: centers, theatre: theater, litre: liter,
        litres: liters, metre: meter, metres: meters, kilometres: kilometers, fibre: fiber, grey: gray,
        defence: defense, licence: license, programme: program, travelling: traveling, travelled: traveled,
        cancelled: canceled, jewellery: jewelry, aluminium: aluminum, cosy: cozy, analyse: analyze,
        analysed: analyzed, organise: organize, organised: organized, organisation: organization, realise: realize,
        realised: realized, recognise: recognize, recognised: recognized, apologise: apologize, optimise: optimize,
        prioritise: prioritize, summarise: summarize, customise: customize, minimise: minimize, maximise: maximize}
- about: [american spelling, american spellings, american english, us spelling, us spellings, us english, 美式拼写, 美式英语]
  wanted: *american
  unwanted: *british
- about: [contractions]
  unwanted:
    - replace: {"don't": do not, "doesn't": does not, "didn't": did not, "can't": cannot, "won't": will not,
        "isn't": is not, "aren't": are not, "wasn't": was not, "weren't": were not, "haven't": have not,
        "hasn't": has not, "shouldn't": should not, "wouldn't": would not, "couldn't": could not, "i'm": I am,
        "i'll": I will, "i've": I have, "you're": you are, "you'll": you will, "you've": you have, "we're": we are,
        "we'll": we will, "we've": we have, "they're": they are, "they'll": they will, "let's": let us,
        "here's": here is}
    - forbid: ["it's", "that's", "there's", "what's", "i'd", "you'd"]

- about: [iso, iso 8601, iso-8601, iso8601, year-month-day, year month day, year first, 年-月-日]
  wanted: [date_format: YYYY-MM-DD]
- about: [day/month/year, day-month-year, day month year, day first, day-first, day before the month, day before month,
          european date, european dates, uk date, uk dates, british date, british dates, 日/月/年, 日月年]
  wanted: [date_format: DD/MM/YYYY]
- about: [month/day/year, month-day-year, month day year, month first, month-first, american date, american dates,
          us date, us dates, 月/日/年, 月日年]
  wanted: [date_format: MM/DD/YYYY]
- about: [年月日, 几年几月几日, 某年某月某日, x年x月x日, xxxx年xx月xx日]
  wanted: [date_format: YYYY年M月D日]
- about: [24-hour clock, 24 hour clock, 24-hour time, 24 hour time, 24-hour times, 24h clock, 24h time, 24hr time,
          24 hr time, 24hr clock, military time, 24小时制, 二十四小时制]
  maybe: [24-hour, 24 hour, 24h, 24hr, 24-hr, 24 hr]
  wanted: [clock: 24]
  unwanted: [clock: 12]
- about: [12-hour clock, 12 hour clock, 12-hour time, 12 hour time, 12-hour times, 12h clock, 12h time, 12hr time,
          am/pm, am pm, am or pm, am and pm, a.m./p.m., 12小时制, 十二小时制, 上午下午, 上午/下午]
  maybe: [12-hour, 12 hour, 12h, 12hr, 12-hr, 12 hr]
  wanted: [clock: 12]
  unwanted: [clock: 24]
- about: [metric units, metric system, metric measurements, si units, 公制, 国际单位]
  maybe: [metric]
  wanted: [units: metric]
  unwanted: [units: imperial]
- about: [imperial units, imperial system, imperial measurements, us units, american units, us customary, 英制, 美制]
  maybe: [imperial]
  wanted: [units: imperial]
  unwanted: [units: metric]
- about: [thousands separator, thousands separators, thousand separator, thousand separators, comma separators,
          commas in numbers, commas in big numbers, commas in large numbers, commas for thousands, commas in long numbers,
          commas for large numbers, commas for big numbers, numbers with commas, digit grouping, 千分位, 千位分隔]
  wanted: [thousands_separator: comma]
  unwanted: [thousands_separator: none]
- about: [decimal comma, decimal commas, european number format]
  wanted: [thousands_separator: period]
- about: [whole numbers, nearest whole, nearest integer, nearest dollar, 取整, 整数]
  wanted: [decimal_places: 0]
- about: [decimals, 小数]
  unwanted: [decimal_places: 0]
- about: [numerals, as digits, in digits, 阿拉伯数字]
  wanted:
    - replace: {two: "2", three: "3", four: "4", five: "5", six: "6", seven: "7", eight: "8", nine: "9", ten: "10"}
    - forbid_pattern: '[二两三四五六七八九十百][个天年次种分小岁元]'
  unwanted: [forbid_pattern: '[0-9]']
- about: [spell out numbers, numbers as words, numbers in words]
  wanted: [forbid_pattern: '(?:^| )[0-9] ']

# An amount in another currency shows by itself that the wish applies.
- about: [euro, euros, eur, €, 欧元]
  wanted:
    - require_any: [€, EUR, euro, euros, 欧元]
    - forbid_pattern:
        - &dollars '\$ ?[0-9][0-9,.]+|[0-9万亿]+ ?(?:USD|dollars|美元|美金)'
        - &sterling '£ ?[0-9]+|[0-9万亿]+ ?(?:GBP|英镑)'
  unwanted: [forbid_pattern: &euros '€ ?[0-9]+|[0-9万亿]+ ?(?:€|EUR|euros|欧元)']
- about: [dollars, usd, 美元, 美金]
  wanted: [require_any: [$, USD, dollar, dollars, 美元], forbid_pattern: [*euros, *sterling]]
  unwanted: [forbid_pattern: *dollars]
- about: [gbp, sterling, pounds sterling, £, 英镑]
  wanted: [require_any: [£, GBP, pounds, 英镑], forbid_pattern: [*dollars, *euros]]
  unwanted: [forbid_pattern: *sterling]
- about: [rmb, cny, yuan, 人民币]
  wanted: [require_pattern: '[¥￥]|RMB|CNY|yuan|人民币|[0-9万] ?元', forbid_pattern: [*dollars, *euros, *sterling]]

- about: [code comments, inline comments, comments in code, comments in the code, comment your code, 注释]
  maybe: [comments]
  wanted: [require_pattern: '(?s)```.*(?:#|//|/\*|--) ?\S.*```']
  unwanted: [forbid_pattern: '(?s)```[a-z]+\n[^`]*?(?:^|\s)(?:#|//|/\*) [^`]*```']
- maybe: [tabs, 制表符]
  wanted: [forbid_pattern: '```[a-z]+\n(?:[^`]*\n)?  +\S']
  unwanted: [forbid_pattern: '(?m)^\t']
- about: [type hints, type annotations, 类型注解, 类型提示]
  wanted: [forbid_pattern: 'def [A-Za-z_0-9]+\([^)]*\):']
- about: [docstring, docstrings]
  wanted: [require: '"""']
  unwanted: [forbid: '"""']
- about: [just the code, only the code, code only, only code, 只给代码, 只要代码, 只输出代码]
  wanted: [max_words: 10]
