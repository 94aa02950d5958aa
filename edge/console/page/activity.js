// Footfall, visits and the timeline of events.

import { call } from "./api.js";
import { $, act, button, dot, el, hint, show, svg, what, when } from "./dom.js";
import { wrong } from "./live.js";
import { standing } from "./paint.js";

export const pause = 1000;
const HEIGHT = 130, LEFT = 30;
const TOLD = {
  appeared: () => "appeared",
  identified: (event) => `was named, at ${Math.min(Math.round(100 * event.confidence), 99)}%`,
  unknown: () => "matches nobody",
  retracted: (event) => `lost the name: ${event.reason}`,
  crossed: (event) => `crossed ${event.line}, ${event.direction}`,
  entered: (event) => `entered ${event.zone}`,
  exited: (event) => `left ${event.zone} after ${Math.round(event.dwell_s)} s`,
  left: (event) => `left after ${Math.round(event.duration_s)} s`,
  linked: (event) => (event.from_node ? `was also at ${event.from_node}` : "was seen by another camera"),
};

export async function update() {
  const [by, days] = $("period").value.split(",");
  const [{ events }, { visits }, report] = await Promise.all([call("events"), call("history"), call("footfall", { by, days })]);
  show($("events"), events, () => events.map(eventRow), "Nothing has happened since the start.");
  show($("visits"), visits, () => visits.map(visitRow), "No visits are on record.");
  const width = $("charts").clientWidth;
  show($("charts"), [report, width], () => report.series.map((series) => chart(series, report.starts, by, width)), "Draw a line or a zone under Places, and its footfall shows here.");
}

function eventRow(event) {
  const who = event.name ?? (event.inferred_name ? `${event.inferred_name} (inferred)` : `Track ${event.track}`);
  const mark = dot(standing({ name: event.name, unknown: event.type === "unknown" }));
  const objection = event.type === "identified" && button("Wrong", () => wrong(event.name, event.track));
  return el("li", {}, mark, what(who, TOLD[event.type]?.(event) ?? event.type), objection, when(event.time));
}

function visitRow(visit) {
  const length = visit.until ? `for ${Math.round((new Date(visit.until) - new Date(visit.since)) / 1000)} s` : "";
  return el("li", {}, dot(standing(visit)), what(`${visit.name ?? "Unnamed"}${visit.inferred ? " (inferred)" : ""}`, `at ${visit.node} ${length}`), when(visit.since));
}

function chart({ kind, place, figures }, starts, by, width) {
  const slots = by === "hour" ? Math.max(24, starts.length) : starts.length, step = (width - LEFT) / slots;
  const ways = kind === "line" ? ["came", "went"] : ["came"], bar = (0.8 * step) / ways.length;
  const most = Math.max(1, ...figures.flatMap((each) => ways.map((way) => each?.[way] ?? 0)));
  const parts = [[most, 0], [0, HEIGHT]].flatMap(([value, y]) => [svg("line", { x1: LEFT, x2: width, y1: y, y2: y }), svg("text", { x: LEFT - 6, y: y + 4, "text-anchor": "end" }, value)]);
  figures.forEach((each, index) => {
    const x = LEFT + index * step;
    const label = new Date(starts[index]).toLocaleString([], by === "hour" ? { hour: "numeric" } : { day: "numeric", month: "short" });
    if (index % Math.ceil(56 / step) === 0) parts.push(svg("text", { x, y: HEIGHT + 16 }, label));
    if (!each) parts.push(svg("rect", { class: "gap", x, y: 0, width: step + 0.01, height: HEIGHT }));
    for (const [order, way] of each ? ways.entries() : []) {
      const height = (HEIGHT * Math.max(each[way], 0)) / most;
      parts.push(svg("rect", { class: way, x: x + 0.1 * step + order * bar, y: HEIGHT - height, width: bar, height, rx: 2 }, svg("title", {}, `${label}: ${each[way]}`)));
    }
  });
  const sum = (way) => figures.reduce((total, each) => total + (each?.[way] ?? 0), 0);
  const legend = kind === "line" ? `${sum("came")} in (green), ${sum("went")} out (orange).` : `${sum("came")} visits.`;
  return el("div", {}, el("h3", {}, place), svg("svg", { viewBox: `0 -12 ${width} ${HEIGHT + 36}`, role: "img", "aria-label": legend }, ...parts), hint(`${legend} Grey was not watched.`));
}

$("period").onchange = act(update);
