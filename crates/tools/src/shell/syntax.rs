//! Enough of the shell's grammar to find every simple command in a line.

use std::iter::Peekable;
use std::mem::take;
use std::str::Chars;

const MAX_NESTING: usize = 16;

#[derive(Default)]
pub struct Parsed {
    /// Each simple command as its unquoted words. A substitution leaves a `$` in its word.
    pub commands: Vec<Vec<String>>,
    /// The targets of `>` and `>>`.
    pub redirected: Vec<String>,
    pub is_too_deep: bool,
}

/// What the word being read is.
#[derive(Clone, Copy, Default)]
enum Role {
    #[default]
    Argument,
    Target,
    Source,
    Delimiter,
}

#[derive(Default)]
struct Pending {
    words: Vec<String>,
    word: Option<String>,
    role: Role,
    here_documents: Vec<String>,
}

struct Reader<'a> {
    chars: Peekable<Chars<'a>>,
    parsed: Parsed,
}

pub fn parse(line: &str) -> Parsed {
    let mut reader = Reader { chars: line.chars().peekable(), parsed: Parsed::default() };
    reader.commands(None, 0);
    reader.parsed
}

impl Reader<'_> {
    fn commands(&mut self, close: Option<char>, depth: usize) {
        if depth > MAX_NESTING {
            self.parsed.is_too_deep = true;
            return;
        }
        let mut pending = Pending::default();
        while let Some(c) = self.chars.next().filter(|&c| Some(c) != close) {
            match c {
                '#' if pending.word.is_none() => while self.chars.next_if(|&c| c != '\n').is_some() {},
                ' ' | '\t' => self.end_word(&mut pending),
                '&' if self.chars.peek() == Some(&'>') => self.end_word(&mut pending),
                ';' | '&' | '|' | ')' => self.end_command(&mut pending),
                '\n' => {
                    self.end_command(&mut pending);
                    take(&mut pending.here_documents)
                        .iter()
                        .for_each(|delimiter| self.skip_document(delimiter));
                }
                '(' => {
                    self.end_command(&mut pending);
                    self.commands(Some(')'), depth + 1);
                }
                '<' | '>' if self.chars.next_if_eq(&'(').is_some() => self.commands(Some(')'), depth + 1),
                '<' | '>' => self.redirection(c, &mut pending),
                '\\' if self.chars.next_if_eq(&'\n').is_some() => {}
                '\'' => pending
                    .word
                    .get_or_insert_default()
                    .extend(self.chars.by_ref().take_while(|&c| c != '\'')),
                '"' => {
                    let word = pending.word.get_or_insert_default();
                    while let Some(c) = self.chars.next().filter(|&c| c != '"') {
                        self.extend(word, c, depth);
                    }
                }
                _ => self.extend(pending.word.get_or_insert_default(), c, depth),
            }
        }
        self.end_command(&mut pending);
    }

    fn extend(&mut self, word: &mut String, c: char, depth: usize) {
        let close = match c {
            '\\' => return word.extend(self.chars.next()),
            '`' => '`',
            '$' if self.chars.next_if_eq(&'(').is_some() => ')',
            _ => return word.push(c),
        };
        word.push('$');
        let (is_arithmetic, before) = (self.chars.peek() == Some(&'('), self.parsed.commands.len());
        self.commands(Some(close), depth + 1);
        if is_arithmetic {
            // In `$(($n + 1))`, `$n` is no program.
            let inner = self.parsed.commands.split_off(before);
            self.parsed.commands.extend(
                inner.into_iter().filter(|words| words.first().is_some_and(|first| !first.contains('$'))),
            );
        }
    }

    fn redirection(&mut self, first: char, pending: &mut Pending) {
        // In `2>`, the digit is part of the operator.
        pending.word.take_if(|word| word.bytes().all(|byte| byte.is_ascii_digit()));
        self.end_word(pending);
        let mut operator = String::from(first);
        operator.extend(std::iter::from_fn(|| self.chars.next_if(|&c| "<>&|".contains(c))));
        pending.role = match operator.as_str() {
            "<<" => {
                self.chars.next_if_eq(&'-');
                Role::Delimiter
            }
            "<" | "<<<" | "<&" | ">&" => Role::Source,
            _ => Role::Target,
        };
    }

    fn skip_document(&mut self, delimiter: &str) {
        while self.chars.peek().is_some() {
            let line: String = self.chars.by_ref().take_while(|&c| c != '\n').collect();
            if line.trim() == delimiter {
                break;
            }
        }
    }

    fn end_word(&mut self, pending: &mut Pending) {
        let Some(word) = pending.word.take() else { return };
        match take(&mut pending.role) {
            Role::Argument => pending.words.push(word),
            Role::Target => self.parsed.redirected.push(word),
            Role::Delimiter => pending.here_documents.push(word),
            Role::Source => {}
        }
    }

    fn end_command(&mut self, pending: &mut Pending) {
        self.end_word(pending);
        if !pending.words.is_empty() {
            self.parsed.commands.push(take(&mut pending.words));
        }
    }
}
