use crate::Problem;

/// The most that a rule or SOUL file may hold.
pub const MAX_FILE_BYTES: usize = 256 * 1024;

/// Reads a file's bytes as its author saw them: no byte-order mark, and `\n` for every line end.
pub fn decode(bytes: &[u8]) -> Result<String, Problem> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        return Err(Problem::new(crate::complain!(
            "this is not UTF-8 text; save it again as UTF-8",
            "这不是 UTF-8 文本；请以 UTF-8 编码重新保存"
        )));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}
