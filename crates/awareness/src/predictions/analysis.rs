//! A comparison in words: what the error was, and what to do about it.

use ingrain_text::{Language, preview, say};
use serde_json::Value;

use super::{Prediction, Verification};
use crate::log::plain;
use crate::{Comparison, Deviation, Direction};

const QUOTED_CHARS: usize = 120;

pub(super) fn analyse(
    prediction: &Prediction,
    comparison: Comparison,
    actual: Value,
    language: Language,
) -> Verification {
    let [predicted, real] = [&prediction.predicted, &plain(&actual)].map(|text| preview(text, QUOTED_CHARS));
    let verdict = match (comparison.is_match, comparison.error.map(|error| error.wording(language))) {
        (true, None) => say!(language, "it came true", "预测正确"),
        (true, Some(error)) => say!(language, "{error}, which is close enough", "{error}，在容许范围内"),
        (false, None) => say!(language, "it did not come true", "预测有误"),
        (false, Some(error)) => error,
    };
    let mut adjustment = match (comparison.is_match, comparison.error) {
        (true, _) => say!(language, "None needed.", "无需调整。"),
        (false, Some(error)) => error.direction.advice(language).to_owned(),
        (false, None) => say!(
            language,
            "In like cases, reckon with “{real}”, and look for evidence against the first guess.",
            "遇到类似情况时，把“{real}”考虑在内，并先找反证。"
        ),
    };
    if let Some(percent) =
        prediction.confidence.filter(|it| *it > 0.5 && !comparison.is_match).map(|it| it * 100.0)
    {
        adjustment +=
            &say!(language, " State less confidence than {percent:.0}%.", "把握应低于 {percent:.0}%。");
    }
    let error_analysis = say!(
        language,
        "Predicted “{predicted}”, and it was “{real}”: {verdict}.",
        "预测“{predicted}”，实际“{real}”：{verdict}。"
    );
    Verification { comparison, actual, error_analysis, adjustment }
}

impl Deviation {
    fn wording(self, language: Language) -> String {
        let (direction, size) = (self.direction.wording(language), self.size);
        let unit = match (self.direction, self.relative) {
            (Direction::TooEarly | Direction::TooLate, _) => {
                language.pick(if size == 1.0 { " day" } else { " days" }, " 天").to_owned()
            }
            (_, Some(share)) => say!(language, " ({:.0}%)", "（{:.0}%）", share * 100.0),
            (_, None) => String::new(),
        };
        say!(language, "{direction} by {size}{unit}", "{direction} {size}{unit}")
    }
}

impl Direction {
    pub fn wording(self, language: Language) -> &'static str {
        match self {
            Self::TooHigh => language.pick("too high", "偏高"),
            Self::TooLow => language.pick("too low", "偏低"),
            Self::TooEarly => language.pick("too early", "偏早"),
            Self::TooLate => language.pick("too late", "偏晚"),
        }
    }

    fn advice(self, language: Language) -> &'static str {
        match self {
            Self::TooHigh => language.pick("Estimate lower in like cases.", "类似情况下应估得更低。"),
            Self::TooLow => language.pick("Estimate higher in like cases.", "类似情况下应估得更高。"),
            Self::TooEarly => language.pick("Allow more time in like cases.", "类似情况下应留出更多时间。"),
            Self::TooLate => language.pick("Expect it sooner in like cases.", "类似情况下应预计得更早。"),
        }
    }
}
