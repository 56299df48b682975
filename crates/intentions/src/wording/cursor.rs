//! A place in a text, and the small things that can be read there.

use ingrain_text::{fold, is_han};

const ENGLISH_NUMBERS: [(&str, i64); 25] = [
    ("one", 1),
    ("two", 2),
    ("three", 3),
    ("four", 4),
    ("five", 5),
    ("six", 6),
    ("seven", 7),
    ("eight", 8),
    ("nine", 9),
    ("ten", 10),
    ("eleven", 11),
    ("twelve", 12),
    ("thirteen", 13),
    ("fourteen", 14),
    ("fifteen", 15),
    ("sixteen", 16),
    ("seventeen", 17),
    ("eighteen", 18),
    ("nineteen", 19),
    ("twenty", 20),
    ("thirty", 30),
    ("forty", 40),
    ("fifty", 50),
    ("sixty", 60),
    ("ninety", 90),
];
const MAX_DIGITS: usize = 5;

/// Reading that fails leaves it where it was.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a str,
}

/// `c` whatever its case and width.
fn plain(c: char) -> char {
    match c {
        '’' => '\'',
        _ if c.is_ascii() || is_han(c) => c.to_ascii_lowercase(),
        _ => fold(c.encode_utf8(&mut [0; 4])).chars().next().unwrap_or(c),
    }
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut trial = *self;
        let value = read(&mut trial)?;
        *self = trial;
        Some(value)
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.trim().is_empty()
    }

    /// The first of `phrases`, which `|` separates, that stands here and is no part of a longer word.
    pub fn take(&mut self, phrases: &str) -> Option<()> {
        let after = |phrase: &str| {
            let mut chars = self.rest.trim_start().chars();
            let matches = phrase.chars().all(|wanted| chars.next().map(plain) == Some(wanted));
            let runs_on = || {
                phrase.ends_with(|c: char| c.is_ascii_alphabetic())
                    && chars
                        .as_str()
                        .starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '\'' | '’'))
            };
            (matches && !runs_on()).then_some(chars.as_str())
        };
        self.rest = phrases.split('|').find_map(after)?;
        Some(())
    }

    pub fn skip(&mut self, phrases: &str) -> bool {
        self.take(phrases).is_some()
    }

    pub fn sees(mut self, phrases: &str) -> bool {
        self.skip(phrases)
    }

    /// Whether the next word is Chinese.
    pub fn sees_han(self) -> bool {
        self.rest.trim_start().starts_with(is_han)
    }

    pub fn pick<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(phrases, _)| self.skip(phrases)).map(|(_, value)| *value)
    }

    /// The number, and how many digits it was written with.
    pub fn digits(&mut self) -> Option<(i64, usize)> {
        let (mut rest, mut value, mut count) = (self.rest.trim_start(), 0, 0);
        while let Some(c) = rest.chars().next()
            && let Some(digit) = plain(c).to_digit(10)
        {
            (rest, value, count) = (rest.split_at(c.len_utf8()).1, value * 10 + i64::from(digit), count + 1);
            if count > MAX_DIGITS {
                return None;
            }
        }
        (count > 0).then(|| self.rest = rest)?;
        Some((value, count))
    }

    pub fn number(&mut self) -> Option<i64> {
        self.digits()
            .map(|(value, _)| value)
            .or_else(|| self.english_number())
            .or_else(|| self.chinese_number())
    }

    pub fn english_number(&mut self) -> Option<i64> {
        let first = self.pick(&ENGLISH_NUMBERS)?;
        let units = self.attempt(|cursor| {
            cursor.skip("-");
            cursor.pick(&ENGLISH_NUMBERS).filter(|units| first >= 20 && *units < 10)
        });
        Some(first + units.unwrap_or(0))
    }

    fn chinese_digit(&mut self) -> Option<i64> {
        let digits = ["零|〇", "一", "二|两|兩", "三", "四", "五", "六", "七", "八", "九"];
        digits.iter().zip(0..).find(|(names, _)| self.skip(names)).map(|(_, value)| value)
    }

    /// Up to 九十九, and 零五 as minutes are spoken.
    fn chinese_number(&mut self) -> Option<i64> {
        let first = self.chinese_digit();
        if self.skip("十") {
            return Some(first.unwrap_or(1) * 10 + self.chinese_digit().unwrap_or(0));
        }
        if first == Some(0) { self.chinese_digit().or(first) } else { first }
    }
}
