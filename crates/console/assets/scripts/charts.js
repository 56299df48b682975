// Charts in SVG. Places are percentages, so that they stretch while their text does not.

/** @import { Children } from "./dom.js" */
import { fill, h, svg } from "./dom.js";
import { number, percent, say } from "./words.js";

/** @typedef {{ tick: string, label: string, mark?: string }} Period */

const TICKS = 4;

/** @param {number} most */
function roundUp(most) {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return ([1, 2, 3, 4, 6, 8, 10].find((step) => step * magnitude >= most) ?? 10) * magnitude;
}

/**
 * @param {number} top
 * @param {(value: number) => string} format
 */
function grid(top, format) {
  return [0, 50, 100].flatMap((y) => [
    svg("line", { class: "grid", x1: 0, x2: "100%", y1: `${y}%`, y2: `${y}%` }),
    svg("text", { class: "value", x: -8, y: `${y}%`, dy: 4 }, format(top * (1 - y / 100))),
  ]);
}

/** @param {Children[]} shapes In a square from 0 to 100. */
function stretched(...shapes) {
  return svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, ...shapes);
}

/**
 * The axes, the marks, and a reading of the period under the pointer or the arrow keys.
 * @param {string} title
 * @param {Period[]} periods
 * @param {(index: number) => string} read
 * @param {Children[]} shapes
 */
function frame(title, periods, read, ...shapes) {
  /** @param {number} index */
  const x = (index) => `${((index + 0.5) * 100) / periods.length}%`;
  const every = Math.ceil(periods.length / TICKS);
  const ticks = periods.map(
    ({ tick }, index) =>
      index % every === Math.floor((every - 1) / 2) && svg("text", { x: x(index), y: "100%", dy: 22 }, tick),
  );
  const marks = periods.map(
    ({ mark }, index) =>
      mark &&
      svg(
        "svg",
        { x: x(index), class: "mark" },
        svg("line", { y2: "100%" }),
        svg("path", { d: "M0-14l4 4-4 4-4-4z" }),
      ),
  );
  const cursor = svg("line", { class: "cursor", y2: "100%", visibility: "hidden" });
  const reading = h("p", { class: "reading", "aria-live": "polite" });
  const plot = svg(
    "svg",
    { class: "plot", role: "img", tabindex: 0, "aria-label": title },
    marks,
    ...shapes,
    ticks,
    cursor,
  );
  let chosen = periods.length - 1;
  /** @param {number} index */
  function choose(index) {
    chosen = Math.max(0, Math.min(periods.length - 1, index));
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(chosen));
    cursor.removeAttribute("visibility");
    const { label = "", mark = "" } = periods[chosen] ?? {};
    fill(reading, h("b", "", label), " ", read(chosen), mark && h("span", "marked", ` ◆ ${mark}`));
  }
  plot.addEventListener("pointermove", ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    choose(Math.floor(((clientX - left) / width) * periods.length));
  });
  plot.addEventListener("keydown", ({ key }) =>
    choose(chosen + Number(key === "ArrowRight") - Number(key === "ArrowLeft")),
  );
  for (const leaving of ["pointerleave", "blur"]) {
    plot.addEventListener(leaving, () => {
      cursor.setAttribute("visibility", "hidden");
      fill(reading);
    });
  }
  return h("figure", "chart", h("figcaption", "", h("h3", "", title), reading), plot);
}

/**
 * @param {string} title
 * @param {Period[]} periods
 * @param {(number | null)[]} values Null where there is nothing to measure.
 * @param {{ format?: (value: number) => string, top?: number }} [scale]
 */
export function lineChart(title, periods, values, scale = {}) {
  const { format = number, top = roundUp(Math.max(...values.map((value) => value ?? 0))) } = scale;
  const points = values.flatMap((value, index) =>
    value === null ? [] : [{ x: ((index + 0.5) * 100) / values.length, y: 100 - (100 * value) / top }],
  );
  const line = points.map(({ x, y }) => `${x},${y}`).join(" ");
  const area =
    points.length > 1 &&
    svg("polygon", { class: "area", points: `${points[0]?.x},100 ${line} ${points.at(-1)?.x},100` });
  const dotted = points.length > 15 ? points.slice(-1) : points;
  const dots = dotted.map(({ x, y }) => svg("circle", { class: "dot", cx: `${x}%`, cy: `${y}%`, r: 3.5 }));
  /** @param {number} index */
  const read = (index) => (typeof values[index] === "number" ? format(values[index]) : "–");
  return frame(
    title,
    periods,
    read,
    grid(top, format),
    stretched(area, svg("polyline", { class: "line", points: line })),
    dots,
  );
}

/**
 * @param {string} title
 * @param {Period[]} periods
 * @param {{ name: string, tone: string, values: number[] }[]} series Stacked, the first at the bottom.
 */
export function barChart(title, periods, series) {
  /** @type {(index: number, layers?: number) => number} */
  const height = (index, layers) =>
    series.slice(0, layers).reduce((sum, { values }) => sum + (values[index] ?? 0), 0);
  const top = 2 * Math.ceil(roundUp(Math.max(...periods.map((_, index) => height(index)))) / 2);
  const width = 100 / periods.length;
  const bars = series.flatMap(({ tone, values }, layer) =>
    values.map((value, index) => {
      const y = 100 - (100 * height(index, layer + 1)) / top;
      return svg("rect", {
        class: tone,
        x: (index + 0.18) * width,
        y,
        width: width * 0.64,
        height: (100 * value) / top,
      });
    }),
  );
  /** @param {number} index */
  const read = (index) =>
    series.map(({ name, values }) => `${name} ${number(values[index] ?? 0)}`).join(" · ");
  const legend = series.map(({ name, tone, values }) =>
    h("span", tone, name, " ", h("b", "", number(values.reduce((sum, value) => sum + value, 0)))),
  );
  const chart = frame(title, periods, read, grid(top, number), stretched(bars));
  chart.append(h("div", "legend", legend));
  return chart;
}

/** @param {{ stated: number, right: number, count: number }[]} bins */
export function calibrationPlot(bins) {
  const most = Math.max(...bins.map(({ count }) => count));
  const readings = bins.map(({ stated, right, count }) =>
    say(
      `Said ${percent(stated)}, was right ${percent(right)} of ${count}`,
      `自称 ${percent(stated)}，${count} 次中答对 ${percent(right)}`,
    ),
  );
  const dots = bins.map(({ stated, right, count }, index) =>
    svg(
      "circle",
      {
        class: "dot",
        cx: `${stated * 100}%`,
        cy: `${100 - right * 100}%`,
        r: 3.5 + 6 * Math.sqrt(count / most),
      },
      svg("title", "", readings[index]),
    ),
  );
  const points = bins.map(({ stated, right }) => `${stated * 100},${100 - right * 100}`).join(" ");
  return svg(
    "svg",
    { class: "plot square", role: "img", "aria-label": readings.join("; ") },
    grid(1, percent),
    svg("line", { class: "ideal", y1: "100%", x2: "100%" }),
    stretched(svg("polyline", { class: "line", points })),
    dots,
    [0, 0.5, 1].map((share) => svg("text", { x: `${share * 100}%`, y: "100%", dy: 22 }, percent(share))),
  );
}

/**
 * @param {string} label
 * @param {{ x: number, y: number }[]} points In the order of x, with y from 0 to 1.
 */
export function sparkline(label, points) {
  const [first = 0, last = 0] = [points[0]?.x, points.at(-1)?.x];
  const line = points
    .map(({ x, y }) => `${(100 * (x - first)) / (last - first || 1)},${100 - 100 * y}`)
    .join(" ");
  return svg(
    "svg",
    { class: "sparkline", role: "img", "aria-label": label },
    stretched(svg("polyline", { points: line })),
  );
}
