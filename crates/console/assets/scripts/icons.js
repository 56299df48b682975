import { svg } from "./dom.js";

const PATHS = {
  agents: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20c0-3 3-5 7-5s7 2 7 5",
  back: "M14 6l-6 6 6 6",
  chat: "M6 4.5h12a2.5 2.5 0 0 1 2.5 2.5v7a2.5 2.5 0 0 1-2.5 2.5h-7L6.5 20v-3.5H6A2.5 2.5 0 0 1 3.5 14V7A2.5 2.5 0 0 1 6 4.5",
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6.5 6.5l11 11M17.5 6.5l-11 11",
  copy: "M9 9h10v11H9zM15 9V4H5v11h4",
  down: "M7.5 14H4V4h3.5zM7.5 14l3.5 6.5c2 0 2.8-1.3 2.4-3l-.6-3H18c1.5 0 2.3-1 2-2.4l-1.3-6C18.4 4.8 17.7 4 16.5 4h-9",
  drive: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M15.5 8.5l-2 5-5 2 2-5z",
  edit: "M4.5 19.5l1-4.5L16 4.5 19.5 8 9 18.5zM13.5 7l3.5 3.5",
  inbox: "M3.5 13l3-8h11l3 8v6h-17zM3.5 13h5l1 2.5h5l1-2.5h5",
  journal: "M6 3.5h13v17H6zM3.5 8H8M3.5 12H8M3.5 16H8M11.5 8h4M11.5 12h4",
  leave: "M10 4.5H5v15h5M10 12h10M16.5 8.5L20 12l-3.5 3.5",
  memory: "M12 3.5l9 4.5-9 4.5L3 8zM3 12l9 4.5 9-4.5M3 16l9 4.5 9-4.5",
  more: "M4.5 7h15M4.5 12h15M4.5 17h15",
  plus: "M12 5v14M5 12h14",
  progress: "M4 4v16h16M8 15l3.5-4 3 2.5L20 7",
  rules: "M4 6.5l1.5 1.5L8.5 5M4 12.5L5.5 14l3-3M4 18.5L5.5 20l3-3M12 7h8M12 13h8M12 19h8",
  search: "M11 4.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M16 16l4 4",
  send: "M12 19V5M6 11l6-6 6 6",
  spark: "M12 3.5c.8 5 3.5 7.7 8.5 8.5-5 .8-7.7 3.5-8.5 8.5-.8-5-3.5-7.7-8.5-8.5 5-.8 7.7-3.5 8.5-8.5",
  stop: "M7.5 7.5h9v9h-9z",
  theme: "M20 14A8.2 8.2 0 1 1 10 4a6.6 6.6 0 0 0 10 10",
  undo: "M8.5 5L4.5 9l4 4M4.5 9H14a5 5 0 0 1 0 10h-4",
  up: "M7.5 10H4v10h3.5zM7.5 10L11 3.5c2 0 2.8 1.3 2.4 3l-.6 3H18c1.5 0 2.3 1 2 2.4l-1.3 6c-.3 1.3-1 2.1-2.2 2.1h-9",
  warning: "M12 4l9 15.5H3zM12 10v4M12 16.8v.2",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: PATHS[name] }),
  );
}
