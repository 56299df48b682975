//! A simulation as a picture.

use ingrain_drive::{CEILING, FLOOR, Simulation};
use ingrain_text::{Language, say};

const COLUMNS: usize = 42;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const LEFT: f64 = 150.0;
const WIDTH: f64 = 720.0;
const ROW: f64 = 64.0;
const HEIGHT: f64 = 52.0;

fn share(satisfaction: f64) -> f64 {
    (satisfaction - FLOOR) / (CEILING - FLOOR)
}

/// Each column shows its lowest point, since the dips are what a tuning is judged by.
pub fn sparkline(satisfaction: &[f64]) -> String {
    let columns = satisfaction.chunks(satisfaction.len().div_ceil(COLUMNS).max(1));
    let lowest = columns.map(|column| column.iter().copied().fold(CEILING, f64::min));
    lowest.map(|level| BARS[((share(level) * 7.0).round() as usize).min(7)]).collect()
}

/// One strip for each need, with a dashed line at 1.0.
pub fn svg(simulation: &Simulation, language: Language) -> String {
    let strips = simulation.needs.iter().enumerate().map(|(row, (name, course))| {
        let top = 10.0 + ROW * row as f64;
        let y = |level| top + HEIGHT * (1.0 - share(level));
        let step = WIDTH / course.satisfaction.len().saturating_sub(1).max(1) as f64;
        let points = course.satisfaction.iter().enumerate();
        let points: String =
            points.map(|(at, &level)| format!("{:.1},{:.1} ", LEFT + step * at as f64, y(level))).collect();
        let (name, middle, low) =
            (name.replace('&', "&amp;").replace('<', "&lt;"), top + HEIGHT / 2.0, y(1.0));
        format!(
            "<text x='10' y='{middle}'>{name}</text>\
             <rect x='{LEFT}' y='{top}' width='{WIDTH}' height='{HEIGHT}' fill='#f3f3f0'/>\
             <path d='M{LEFT} {low:.1}h{WIDTH}' stroke='#c55' stroke-dasharray='4'/>\
             <polyline points='{points}' fill='none' stroke='#257'/>\n"
        )
    });
    let (strips, bottom) = (strips.collect::<String>(), 20.0 + ROW * simulation.needs.len() as f64);
    let caption = say!(
        language,
        "Satisfaction from 0.5 to 3, over {} days. Dashed: 1.0.",
        "{} 天内的满足度（0.5 到 3），虚线为 1.0。",
        simulation.days
    );
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 880 {}' font-family='sans-serif' font-size='14'>\n\
         <rect width='100%' height='100%' fill='white'/>\n{strips}<text x='{LEFT}' y='{bottom}'>{caption}</text>\n</svg>\n",
        bottom + 12.0
    )
}
