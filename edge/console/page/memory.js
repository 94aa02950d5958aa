// The associative memory at work: its name tags' potentials, and its weights.

import { call } from "./api.js";
import { $, el, hint, show, svg } from "./dom.js";

export const pause = 100;
const SAMPLES = 60, TRACKS = 6, WIDTH = 300, HEIGHT = 120, LOWEST = -0.2, ROW_PX = 22, MATRIX_MS = 3000;
const traces = new Map();
let matrixAt = 0;

export async function update() {
  const { threshold, tracks } = await call("potentials");
  for (const { track, name, tags } of tracks) {
    const samples = [...(traces.get(track)?.samples ?? [new Map()]), new Map(tags)].slice(-SAMPLES);
    traces.set(track, { name, tags, samples });
  }
  for (const track of [...traces.keys()].slice(0, -TRACKS)) traces.delete(track);
  const empty = threshold ? "No face has been in view since this page was opened." : "This needs recognition on, and somebody enrolled.";
  show($("potentials"), [tracks.length && Date.now(), threshold], () => (threshold ? [...traces].reverse().map((each) => panel(each, threshold)) : []), empty);
  if (Date.now() - matrixAt > MATRIX_MS) {
    matrixAt = Date.now();
    show($("synapses"), await call("synapses"), matrix, "It is empty.");
  }
}

function panel([track, { name, tags, samples }], threshold) {
  const y = (value) => (HEIGHT * (1 - Math.max(value, LOWEST))) / (1 - LOWEST);
  const level = (value, kind) => svg("line", { class: kind, x1: 0, x2: WIDTH, y1: y(value), y2: y(value) });
  const lines = tags.map(([tag], rank) => svg("polyline", { class: rank ? "" : "top", points: samples.map((each, at) => `${(at * WIDTH) / SAMPLES},${y(each.get(tag) ?? 0)}`).join(" ") }));
  const plot = svg("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Potentials over time" }, level(0, ""), level(1, ""), level(threshold, "bar"), ...lines);
  return el("div", { className: "stack" }, el("h3", {}, `Track ${track}: ${name ?? "unnamed"}`), plot, meters(tags.map(([tag, value]) => [tag, value, value.toFixed(2)])));
}

export function meters(rows) {
  const cells = rows.flatMap(([label, share, text]) => {
    const bar = el("i");
    bar.style.width = `${100 * Math.max(share, 0)}%`;
    return [el("span", {}, label), bar, el("span", {}, text)];
  });
  return el("div", { className: "meters" }, ...cells);
}

function matrix({ names, people, picture }) {
  if (!picture) return [];
  const image = el("img", { src: picture, alt: "The weights", height: names.length * ROW_PX });
  return [el("ul", {}, ...names.map((name) => el("li", {}, name))), image, ...(people > names.length ? [hint(`The first ${names.length} of ${people}.`)] : [])];
}
