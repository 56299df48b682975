//! Damages valid samples, and feeds them to a parser until the time is up.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fastrand::Rng;

/// Far more than any input needs, in a debug build on a busy machine.
const RUNAWAY: Duration = Duration::from_secs(30);
/// Time is counted in steps no longer than this, so that a suspended process loses none.
const STEP: Duration = Duration::from_millis(100);
const MOST_CHARS: usize = 32 * 1024;
/// Accepted inputs up to this size are damaged further.
const KEPT_BYTES: usize = 4096;
const MOST_KEPT: usize = 500;

/// Parted by `¦`. Besides markup, characters that change their length when their case or width does.
const PIECES: &str = "\n¦\r\n¦\n\n¦ ¦\t¦\0¦\u{feff}¦\u{3000}¦\u{200d}¦\u{301}¦\u{2028}¦İ¦ß¦ẞ¦ﬃ¦ǅ¦ﷺ¦½¦２¦٣¦字¦👩‍👩‍👧¦\
    ：¦。¦，¦（¦“¦—¦…¦:¦.¦,¦-¦+¦/¦\\¦'¦\"¦`¦```¦*¦**¦_¦#¦> ¦- ¦1. ¦|¦[¦]¦{¦}¦(¦)¦<¦<!--¦---\n¦&a ¦*a¦$¦%¦=¦null¦[]¦{}";
const NUMBERS: &str = "0 -1 -0 0.0 00 13 24 32 60 256 9999 65536 2147483648 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615 99999999999999999999999999999999999999999 1e308 1e-320 nan inf";

fn span(rng: &mut Rng, text: &[char]) -> std::ops::Range<usize> {
    let (start, longest) = (rng.usize(..=text.len()), 1_usize << rng.u32(..8));
    start..text.len().min(start + rng.usize(1..=longest))
}

fn mutate(rng: &mut Rng, text: &mut Vec<char>, other: &[char]) {
    let mut at = span(rng, text);
    let piece = rng.choice(Vec::from_iter(PIECES.split('¦'))).unwrap();
    let new: Vec<char> = match rng.u32(..50) {
        0 => text[at.clone()].repeat(rng.usize(..MOST_CHARS) / at.len().max(1)),
        1 => piece.repeat(rng.usize(..MOST_CHARS) / piece.len()).chars().collect(),
        2..10 => Vec::new(),
        10..14 => text[at.clone()].repeat(2),
        14..24 => other[span(rng, other)].to_vec(),
        24..34 => {
            let start = (at.start..text.len()).find(|&at| text[at].is_ascii_digit()).unwrap_or(at.start);
            at = start..start + text[start..].iter().take_while(|c| c.is_ascii_digit()).count();
            rng.choice(Vec::from_iter(NUMBERS.split(' '))).unwrap().chars().collect()
        }
        _ => {
            at.end = at.start;
            piece.chars().collect()
        }
    };
    text.splice(at, new);
    text.truncate(2 * MOST_CHARS);
}

fn setting(name: &str) -> u64 {
    env::var(name).map_or(1, |value| value.parse().expect("a whole number"))
}

/// Returns the file's path.
fn saved(name: &str, input: &str) -> String {
    let file = format!("{}/{name}.txt", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&file, input).unwrap();
    file
}

/// `parse` says whether it accepted the text, as it must each of the samples.
pub fn fuzz(samples: &[&str], mut parse: impl FnMut(&str) -> bool + Send + 'static) {
    let ((inputs, received), (answer, answers)) = (channel::<String>(), channel());
    let parser = thread::spawn(move || received.iter().try_for_each(|text| answer.send(parse(&text))));
    let name = thread::current().name().unwrap_or("fuzz").replace("::", "-");
    let try_on = |text: &str| {
        let (mut took, mut step) = (Duration::ZERO, Instant::now());
        inputs.send(text.to_owned()).unwrap();
        let fault = loop {
            let answer = answers.recv_timeout(STEP);
            took += STEP.min(std::mem::replace(&mut step, Instant::now()).elapsed());
            match answer {
                Ok(is_accepted) => return (is_accepted, took),
                Err(RecvTimeoutError::Disconnected) => break "panicked",
                Err(RecvTimeoutError::Timeout) if took > RUNAWAY => break "ran away",
                Err(RecvTimeoutError::Timeout) => {}
            }
        };
        panic!("the parser {fault} on {}", saved(&name, text))
    };
    for sample in samples {
        assert!(try_on(sample).0, "this sample is no longer valid:\n{sample}");
    }

    let mut corpus: Vec<Vec<char>> = samples.iter().map(|sample| sample.chars().collect()).collect();
    let (mut rng, mut spent) = (Rng::with_seed(setting("INGRAIN_FUZZ_SEED")), Duration::ZERO);
    let (mut tried, mut accepted, mut slowest) = (0, 0, (Duration::ZERO, String::new()));
    while spent.as_secs() < setting("INGRAIN_FUZZ_SECONDS") {
        let among = if rng.bool() { samples.len() } else { corpus.len() };
        let mut chars = corpus[rng.usize(..among)].clone();
        for _ in 0..rng.u32(1..4) {
            let other = &corpus[rng.usize(..corpus.len())];
            mutate(&mut rng, &mut chars, other);
        }
        let text = String::from_iter(&chars);
        let (is_accepted, took) = try_on(&text);
        (tried, spent) = (tried + 1, spent + took);
        if is_accepted {
            accepted += 1;
            if text.len() <= KEPT_BYTES {
                corpus.push(chars);
            }
            if corpus.len() > MOST_KEPT {
                corpus.swap_remove(rng.usize(samples.len()..corpus.len()));
            }
        }
        slowest = slowest.max((took, text));
    }
    let file = saved(&format!("{name}-slowest"), &slowest.1);
    println!("{name}: {tried} inputs, {accepted} accepted; {:.2?} for {file}", slowest.0);
    drop(inputs);
    parser.join().unwrap().unwrap();
}
