//! The usual mistakes in config.toml, put in the owner's terms in place of the parser's.

use ingrain_text::{complain, nearest, redact};

use super::Config;

const UNKNOWN_KEY: &str = "unknown field";

pub fn explain(message: &str) -> String {
    let message = redact(message.trim());
    // The parser quotes what was written, and then all that it would take.
    let mut quoted = message.split('`').skip(1).step_by(2);
    let (written, known): (_, Vec<_>) = (quoted.next().unwrap_or_default(), quoted.collect());
    if message.starts_with(UNKNOWN_KEY) {
        unknown_key(written, &known)
    } else if message.starts_with("unknown variant") {
        let known = known.join(", ");
        complain!("`{written}` is not among the choices: {known}", "`{written}` 不是可选的值；可选：{known}")
    } else if message.contains("must be quoted") {
        complain!(
            "put text in straight quotes, as in model = \"work/large\"",
            "文本要放在英文半角引号中，例如 model = \"work/large\""
        )
    } else if message.contains("time zone") {
        complain!(
            "there is no such time zone; write one such as Europe/Paris or Asia/Shanghai",
            "没有这个时区；请写成 Asia/Shanghai（北京时间）这样的名称"
        )
    } else {
        complain!("{message}", "写法有误（{message}）")
    }
}

fn unknown_key(key: &str, known: &[&str]) -> String {
    let variable_key = format!("{key}_env");
    if known.contains(&variable_key.as_str()) {
        secret_in_config(&variable_key)
    } else if is_top_level(key) {
        complain!(
            "`{key}` is no key of this table; it belongs above the first [table]",
            "`{key}` 不属于这张表；它应写在第一张 [表] 之前"
        )
    } else {
        let nearest = nearest(key, known.iter().copied()).unwrap_or_default();
        complain!(
            "unknown key `{key}`; the nearest known one is `{nearest}`",
            "没有 `{key}` 这个配置项；最接近的是 `{nearest}`"
        )
    }
}

fn is_top_level(key: &str) -> bool {
    let alone = toml::Table::from_iter([(key.to_owned(), toml::Value::from(""))]);
    !alone.try_into::<Config>().is_err_and(|error| error.message().starts_with(UNKNOWN_KEY))
}

pub fn secret_in_config(variable_key: &str) -> String {
    complain!(
        "keys are not kept in this file; write MY_KEY='the key' in secrets.env, and {variable_key} = \"MY_KEY\" here",
        "密钥不放在这个文件里；请在 secrets.env 中写 MY_KEY='密钥'，再在这里写 {variable_key} = \"MY_KEY\""
    )
}
