//! How a correction as a whole feels about what it names.

use super::Wish;
use crate::fault::{Span, after, before, part};
use crate::pattern::regex;

impl Wish<'_> {
    /// The owner's own words, since a quoted "great" praises nothing.
    fn unquoted(&self) -> String {
        let ends = self.quotations.iter().map(|quoted| quoted.end);
        let starts = self.quotations.iter().skip(1).map(|quoted| quoted.start).chain([self.text.len()]);
        let first = self.quotations.first().map_or(self.text.len(), |quoted| quoted.start);
        let between = ends.zip(starts).map(|(start, end): (usize, usize)| -> Span { start..end });
        between
            .fold(before(self.text, first).to_owned(), |all, span| all + part(self.text, &span))
            .replace('’', "'")
    }

    pub fn approves(&self) -> bool {
        let praise = regex!(
            r"(?xi) \b(?: (?:i|we)\x20(?:really\x20)?like | love | fine | good | great | nice | perfect | ok | okay | thanks | thank\x20you
                | helpful | useful | handy | easier | clearer | better | best | works? | more | should | need | keep )\b
            | 喜欢 | 可以[的，,。]? $ | 多用 | 不错 | [很挺真更]好 | 清楚 | 直观 | 方便 | 谢谢 | 保持"
        );
        praise.is_match(&self.unquoted()) && !self.disapproves()
    }

    pub fn disapproves(&self) -> bool {
        regex!(
            r"(?xi) \b(?: ugh+ | hate | dislike | can't\x20stand | sick\x20of | tired\x20of | scream | annoy\w* | irritat\w* | grat(?:es|ing) | cring\w*
                | awful | ugly | silly | useless | pointless | unnecessary | wasted? | noise | clutter\w* | exhausting | distracting | mangled | giveaway
                | stiff | cold | pompous | pretentious | patroni[sz]ing | robotic | fake | cheesy | clich\w+ | rude | offensive | unprofessional | childish
                | condescending | desperate | tacky | smug | creepy | lame | insufferable | tedious | tiresome | redundant | overkill | awkward | clunky
                | spammy | salesy | gimmicky | corny | unreadable | illegible | garbled | chokes? | mess(?:es|ed)\x20up | gets?\x20old | my\x20nerves | fed\x20up
                | (?:bugs?|bothers?|driv(?:es?|ing))\x20me | do\x20without | spare\x20me | get\x20rid | you\x20keep | you\x20(?:say|use|write)\x20[^.]{1,30}\x20a\x20lot
                | a\x20bit\x20much | what'?s\x20with | reads\x20like | (?:isn't|aren't)\x20allowed | such\x20an?\x20\w+\x20(?:word|phrase) | no\x20(?:point|use)
                | (?:out)?dated | obsolete | deprecated | legacy | banned | forbidden | rejects? | not\x20allowed | unlearn | (?:moved|migrated|switched)\x20(?:off|away|from)
                | too\x20(?:much|many|often) | overus\w+ | never | nobody | no\x20one | stop | quit | drop | lose | ditch | skip | avoid | enough | means?\x20nothing | leave\x20(?:\w+\x20){0,3}(?:off|out) | easy\x20on | every\x20(?:single\x20)?time
                | (?:don't|do\x20not|can't|won't)\x20(?:like|use|say|want|need|have|write|work\x20for) | isn't\x20even | there(?:'s|\x20is)\x20no | not\x20a\x20fan )\b
            | (?:^|[.,]\x20)no\x20[a-z] | ^\w+\x20again[.?!…]
            | 烦 | 讨厌 | 难受 | 别扭 | 受不了 | 不喜欢 | 不习惯 | 不惯 | 恶心 | 油腻 | 肉麻 | 尴尬 | 多余 | 没必要 | 省省 | 免了 | 至于吗 | 干嘛 | 没概念 | 去掉 | 省掉 | 少来 | 改改 | 改掉 | 口头禅 | 八股 | [很好太]乱 | 心慌 | 没底
            | 头疼 | 头大 | 眼[花晕] | [刺碍]眼 | 反感 | 膈应 | 做作 | 矫情 | 虚伪 | 幼稚 | 累赘 | 没意义 | 看不懂 | 看着累 | 换掉 | 删掉 | 省了 | 受够 | 不专业
            | 什么鬼 | 用烂 | 就算了 | 怪怪 | 谁还?用 | 费劲 | 不能(?:有|出现) | 不合适
            | 太[^，。,好棒对]{1,4}了 | 过时 | 淘汰 | 弃用 | 禁[用止] | 没人[用说] | 哪来的 | 什么年代 | 骂 | 不上台面 | 见外 | 老是 | 总是 | 又是 | 动不动 | 每[次回]都 | [Aa][Ii]味
            | (?:^|[^特区分级类识性个])别 | 不[要用许准叫说]"
        )
        .is_match(&self.unquoted())
    }

    pub fn is_negative(&self) -> bool {
        self.disapproves()
            || regex!(r"(?i)n't\b|\b(?:not|no|too|hard)\b|[不没太疼]").is_match(&self.unquoted())
    }

    /// Whether an order about the thing at `span` follows it.
    pub fn is_a_subject(&self, span: &Span) -> bool {
        regex!(r"(?i)^(?: (?:go|goes|come|comes|belong|belongs|must be|have to be)\b|[都要得请一律统]*(?:用|写|放|加|叫|的时候|时))")
            .is_match(after(self.text, span.end))
    }

    /// It speaks of words as words.
    pub fn is_about_words(&self) -> bool {
        regex!(
            r"(?xi) \b(?: words? | phrases? | terms? | wording | buzzwords? | lingo | verbal\x20tic | style\x20guide | (?:you|we|i|nobody|never|don't|to)\x20(?:say|write|call)s? | saying | calling | call\x20(?:it|them) | spel\w+ )\b
            | 这[个种类些]?[词字话] | 用[词语] | 说法 | 叫法 | 写法 | 措辞 | 口头禅 | 错别字 | [不都得要律一]叫 | [律一][写称] | 称[为作呼] | 改[叫名] | (?:开头|结尾|最后)的?那句 | 都来一句 | [两三四五]个字 | 这词 | 就说 | [这那]种.{0,4}腔 | ai味 | [别不要][说写]"
        )
        .is_match(&self.unquoted())
    }

    pub fn is_about_spelling(&self) -> bool {
        self.is_about_words()
            || regex!(r"(?i)\b(?:it'?s|written|write|hyphen\w*|one word|british|australian|canadian|american|uk)\b|写|拼").is_match(self.text)
    }
}
