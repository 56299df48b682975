// Wording, numbers and dates in the owner's language.

const browsers = navigator.language.startsWith("zh") ? "zh" : "en";
let language = localStorage.getItem("language") ?? browsers;

/** @param {string} [configured] The home's language, which holds unless this browser chose one. */
export function applyPreferences(configured = browsers) {
  language = localStorage.getItem("language") ?? configured;
  document.documentElement.lang = locale();
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
}

/**
 * Both wordings stand side by side, so neither can go missing.
 * @param {string} english
 * @param {string} chinese
 */
export function say(english, chinese) {
  return language === "zh" ? chinese : english;
}

/**
 * A value that a newer server has added is shown as it is.
 * @param {Record<string, [string, string, ...string[]]>} names
 * @param {string} value
 */
export function nameOf(names, value) {
  const [english, chinese] = names[value] ?? [value.replaceAll("_", " "), value];
  return say(english, chinese);
}

function locale() {
  return say(navigator.language.startsWith("en") ? navigator.language : "en", "zh-CN");
}

/** @param {number} value */
export function number(value) {
  const notation = value >= 100_000 ? "compact" : "standard";
  const maximumFractionDigits = value >= 100 && notation === "standard" ? 0 : 1;
  return value.toLocaleString(locale(), { notation, maximumFractionDigits });
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(share * 100)}%`;
}

/**
 * @param {number} count
 * @param {string} noun In the singular.
 * @param {string} chinese With its measure word.
 */
export function counted(count, noun, chinese) {
  const plural = noun.replace(/(?<![aeiou])y$/, "ie");
  return say(`${number(count)} ${count === 1 ? noun : `${plural}s`}`, `${number(count)} ${chinese}`);
}

/** @param {string} date As YYYY-MM-DD. */
export function shortDate(date) {
  return new Date(date).toLocaleDateString(locale(), { month: "short", day: "numeric", timeZone: "UTC" });
}

/** @param {string} at */
export function dateAndTime(at) {
  return new Date(at).toLocaleString(locale(), { dateStyle: "medium", timeStyle: "short" });
}

/** @param {string} at */
export function relativeTime(at) {
  const minutes = Math.round((Date.parse(at) - Date.now()) / 60_000);
  const relative = new Intl.RelativeTimeFormat(locale(), { numeric: "auto" });
  if (minutes === 0) return say("just now", "刚刚");
  if (Math.abs(minutes) < 60) return relative.format(minutes, "minute");
  if (Math.abs(minutes) < 24 * 60) return relative.format(Math.round(minutes / 60), "hour");
  if (Math.abs(minutes) < 14 * 24 * 60) return relative.format(Math.round(minutes / (24 * 60)), "day");
  return new Date(at).toLocaleDateString(locale(), { dateStyle: "medium" });
}
