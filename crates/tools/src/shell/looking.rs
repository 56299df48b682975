//! Commands that plainly change nothing.

use super::programs::{Script, among};

const LOOKING: &str = "ls cat head tail grep rg wc pwd cd echo printf date stat file du df which whoami \
                       uname ps diff cut tr test [ true sleep";

/// False for any command that may have had an effect.
pub fn only_looks(command: &str) -> bool {
    let script = Script::read(command);
    !script.is_opaque
        && script.redirected.iter().all(|target| target == "/dev/null")
        && script.calls.iter().all(|call| among(LOOKING, &call.program))
}
