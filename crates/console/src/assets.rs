//! The files of `assets/`, as they are written.

use axum::Router;
use axum::http::header;
use axum::routing::get;
use ingrain_service::Service;

type Assets = &'static [(&'static str, &'static str)];

macro_rules! assets {
    ($($path:literal),* $(,)?) => {
        &[$((concat!("/console/", $path), include_str!(concat!("../assets/", $path)))),*]
    };
}

/// What the sign-in page needs.
pub const PUBLIC: Assets = assets![
    "icon.svg",
    "scripts/api.js",
    "scripts/dom.js",
    "scripts/sign-in.js",
    "scripts/words.js",
    "styles/base.css",
    "styles/controls.css",
];

pub const PRIVATE: Assets = assets![
    "scripts/approval.js",
    "scripts/bots.js",
    "scripts/charts.js",
    "scripts/chat/composer.js",
    "scripts/chat/correction.js",
    "scripts/chat/draft.js",
    "scripts/chat/explanation.js",
    "scripts/chat/thread.js",
    "scripts/chat/turn.js",
    "scripts/days.js",
    "scripts/dialog.js",
    "scripts/files.js",
    "scripts/gate.js",
    "scripts/icons.js",
    "scripts/intentions.js",
    "scripts/main.js",
    "scripts/pages/agents.js",
    "scripts/pages/chat.js",
    "scripts/pages/drive.js",
    "scripts/pages/inbox.js",
    "scripts/pages/journal.js",
    "scripts/pages/memory.js",
    "scripts/pages/progress.js",
    "scripts/pages/rule.js",
    "scripts/pages/rules.js",
    "scripts/parts.js",
    "scripts/place.js",
    "scripts/predictions.js",
    "scripts/proposal.js",
    "scripts/shell.js",
    "styles/charts.css",
    "styles/chat.css",
    "styles/pages.css",
    "styles/parts.css",
    "styles/shell.css",
];

pub fn routes(assets: Assets) -> Router<Service> {
    assets.iter().fold(Router::new(), |router, &(path, text)| {
        let kind = match path.rsplit('.').next() {
            Some("css") => "text/css; charset=utf-8",
            Some("svg") => "image/svg+xml",
            _ => "text/javascript; charset=utf-8",
        };
        router.route(path, get(([(header::CONTENT_TYPE, kind)], text)))
    })
}
