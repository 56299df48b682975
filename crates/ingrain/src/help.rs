//! Help and usage errors in the owner's language. The parser writes English alone, so its phrases are replaced.

use std::cmp::Reverse;
use std::io::Write;
use std::process::ExitCode;

use ingrain_text::Language;

/// Each line is an English phrase, a tab, and its Chinese.
const CHINESE: &str = include_str!("help.zh.tsv");

/// Prints what the parser has to say in place of running a command.
pub fn print(message: &clap::Error, language: Language) -> ExitCode {
    let english = message.render().ansi().to_string();
    let text = match language {
        Language::En => english,
        Language::Zh => in_chinese(english),
    };
    if message.use_stderr() {
        write!(anstream::stderr(), "{text}").ok();
        ExitCode::from(2)
    } else {
        write!(anstream::stdout(), "{text}").ok();
        ExitCode::SUCCESS
    }
}

fn in_chinese(english: String) -> String {
    let mut phrases: Vec<_> = CHINESE.lines().filter_map(|line| line.split_once('\t')).collect();
    // One phrase may be part of another.
    phrases.sort_by_key(|(phrase, _)| Reverse(phrase.len()));
    phrases.into_iter().fold(english, |text, (phrase, chinese)| text.replace(phrase, chinese))
}
