//! What the owner does not eat or drink. An allergy alone forbids no word: a warning has to name it.

use super::Reading;
use super::echo::is_specific;
use crate::fault::{overlap, part};
use crate::pattern::regex;
use crate::term::Folded;
use crate::{Check, Term};

const PORK: &str = "pork bacon ham prosciutto pepperoni salami chorizo 猪肉 培根 火腿 五花肉 排骨 红烧肉";
const OTHER_MEAT: &str = "chicken beef lamb duck veal sausage sausages meatballs 鸡肉 鸡胸 鸡翅 鸡腿 鸡丁 牛肉 牛排 羊肉 鸭肉 肉丝 肉末";
const SEAFOOD: &str = "fish salmon tuna cod anchovies shrimp prawns crab lobster 鲈鱼 三文鱼 带鱼 虾 螃蟹";
const ALCOHOL: &str = "wine beer vodka gin rum whisky whiskey champagne 啤酒 红酒 白酒 葡萄酒";

/// The names of a kind, and what a reply would name of it.
const KINDS: [(&[&str], &[&str]); 4] = [
    (&["meat", "吃肉", "荤"], &[OTHER_MEAT, PORK]),
    (&["pork", "猪肉"], &[PORK]),
    (&["fish", "seafood", "海鲜"], &[SEAFOOD]),
    (&["alcohol", "喝酒"], &[ALCOHOL]),
];

impl Reading<'_> {
    pub(super) fn find_diet(&mut self) {
        let text = self.wish.text;
        let mut foods: Vec<String> = Vec::new();
        let members = |lists: &[&str]| {
            lists.iter().flat_map(|list| list.split(' ')).map(String::from).collect::<Vec<_>>()
        };
        if regex!(r"(?i)\b(?:i['’]?m|i am|we['’]re|we are) (?:an? )?(?:vegetarian|vegan)(?: ?[,.!;]|$| (?:btw|so|and|now|by the way)\b)|我们?(?:是|只|一直)?(?:吃素|素食)(?:[^菜]|$)").is_match(text) {
            foods.extend(members(&[OTHER_MEAT, PORK, SEAFOOD]));
        }
        let refusal = regex!(
            r"(?xi) \b(?:don['’]?t|do\x20not|can['’]?t|cannot|never|stop) \x20
                (?: (?<any>eat|drink|(?:suggest|recommend)(?:ing)?\x20anything\x20(?:with|containing)) | suggest(?:ing)? | recommend(?:ing)? )\b
            | (?<chinese>不能?[吃喝]|[吃喝]不[了惯]) | (?:别|不要)再?推荐"
        );
        // "这么多我吃不了" is about one meal, and "我同事不吃" about somebody else.
        let is_the_owners = |found: &regex::Captures| {
            let verb = found.get_match().range();
            let lead = part(text, &(self.wish.clause_around(&verb).start..verb.start));
            found.name("chinese").is_none()
                || regex!(r"^(?:[^多]{0,4}我[们家]?)?(?:[也都是]|从来?|一[口点]|平时|完全)*$").is_match(lead)
        };
        // "I don't eat enough meat" and "no red meat" leave some of it wanted.
        let is_outright = |found: &regex::Captures| {
            let verb = found.get_match().range();
            !regex!(
                r"(?xi) \b(?: enough | much | many | only | just | red | raw | but | except | besides | apart | other | unless
                    | before | after | today | tonight )\b | 不行 | 除了 | 太多 | 肉[松皮]"
            )
            .is_match(part(text, &(verb.start..self.wish.clause_around(&verb).end)))
        };
        if let Some(found) = refusal.captures(text).filter(is_the_owners).filter(is_outright) {
            let verb = found.get_match().range();
            let clause = self.wish.clause_around(&verb);
            // Chinese may put the object first.
            let object = if found.name("chinese").is_some() { clause } else { verb.end..clause.end };
            let named = Folded::new(part(text, &object));
            let kinds = KINDS.iter().filter(|(names, _)| named.has_any(names));
            foods.extend(kinds.flat_map(|(_, lists)| members(lists)));
            if foods.is_empty() && found.name("any").or(found.name("chinese")).is_some() {
                let echoes = self.echoes().into_iter().filter(|echo| overlap(echo, &object));
                for food in echoes.map(|echo| part(text, &echo)).filter(|echo| is_specific(echo)) {
                    foods.extend([food, food.trim_end_matches('s')].map(String::from));
                }
            }
            self.explained.extend((!foods.is_empty()).then_some(object));
        }
        foods.sort();
        foods.dedup();
        if !foods.is_empty() {
            self.checks.push(Check::Forbid(foods.iter().map(|food| Term::new(food)).collect()));
        }
    }
}
