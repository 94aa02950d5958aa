// Drawing lines, zones and masks, by mouse or by touch.

import { call, change, node } from "./api.js";
import { $, act, askName, button, dialog, dot, el, show, what } from "./dom.js";
import { Painter, decoded, pointer } from "./paint.js";

export const pause = 200;
const REACH_PX = 22, SNAP = 0.02;
const HELP = {
  line: "Drag across where people's feet pass, or tap its two ends. The arrow shows which way is in.",
  zone: "Tap each corner of the floor to watch, then Finish.",
  mask: "Tap each corner of what to ignore, such as a television, then Finish.",
  none: "Drag a corner to move it. Changes apply at once, and survive a restart.",
};
const MEANING = { line: "Counts who crosses it", zone: "Counts who is in it", mask: "Nobody is seen here" };
let image = null, draft = null, grip = null, edited = null;

const shapes = () => edited ?? node.setup.shapes;
const spot = (event) => pointer(event).map((share) => (share < SNAP ? 0 : share > 1 - SNAP ? 1 : Number(share.toFixed(4))));
const near = (a, b) => Math.hypot((a[0] - b[0]) * $("board").clientWidth, (a[1] - b[1]) * $("board").clientHeight) < REACH_PX;

export async function update() {
  image = await decoded(await call("live"));
  paint();
}

function paint() {
  const painter = new Painter($("board"), image);
  shapes().forEach((shape) => painter.shape(shape, !draft));
  if (draft?.points.length) painter.shape(draft, true);
  for (const tool of $("tools").querySelectorAll("[data-kind]")) tool.hidden = Boolean(draft);
  $("abandon").hidden = !draft;
  Object.assign($("finish"), { hidden: !draft || draft.kind === "line", disabled: draft?.points.length < 3 });
  $("drawing").textContent = HELP[draft?.kind ?? "none"];
  show($("shapes"), node.setup.shapes, (all) => all.map(row), "None yet. A line counts people in and out, a zone counts who is in it, and a mask hides a part of the picture.");
}

function row(shape, index) {
  const flip = () => save(node.setup.shapes.with(index, { ...shape, points: shape.points.toReversed() }));
  const remove = async () => (await dialog(`Delete ${shape.name || "this mask"}?`, [], "Delete")) && save(node.setup.shapes.toSpliced(index, 1));
  return el("li", {}, dot(shape.kind), what(shape.name || "Mask", MEANING[shape.kind]), shape.kind === "line" && button("Swap in and out", flip), button("Delete", remove, "danger"));
}

// Only the kinds that have changed are sent, so the others go on following the settings file.
async function save(all) {
  const texts = (list, kind) => list.filter((shape) => shape.kind === kind).map(({ name, points }) => `${name}=${points.flat().join(",")}`);
  const changed = Object.keys(MEANING).filter((kind) => String(texts(all, kind)) !== String(texts(node.setup.shapes, kind)));
  try {
    if (changed.length) await change(Object.fromEntries(changed.map((kind) => [`${kind}s`, texts(all, kind)])));
  } finally {
    edited = null;
    paint();
  }
}

async function finish() {
  const shape = draft, taken = new Set(shapes().map(({ name }) => name));
  let number = 1;
  while (taken.has(`${shape.kind} ${number}`)) number++;
  shape.name = await askName(`Name this ${shape.kind}`, `${shape.kind} ${number}`, "Save");
  draft = null;
  if (shape.name) await save((edited = [...shapes(), shape]));
}

$("tools").onclick = ({ target }) => {
  if (target.dataset.kind) draft = { kind: target.dataset.kind, points: [] };
  if (target.id === "abandon") draft = null;
  paint();
};
$("finish").onclick = act(finish);
$("board").onpointerdown = (event) => {
  const at = spot(event);
  $("board").setPointerCapture(event.pointerId);
  if (draft) {
    const closing = draft.points.length > 2 && near(at, draft.points[0]);
    if (!closing) draft.points.push(at);
    if (draft.kind === "line" && draft.points.length === 1) draft.points.push(at);
    grip = { points: draft.points, index: closing ? 0 : draft.points.length - 1, closing };
  } else {
    const copy = structuredClone(node.setup.shapes);
    const points = copy.map((shape) => shape.points).find((corners) => corners.some((corner) => near(corner, at)));
    if (points) [edited, grip] = [copy, { points, index: points.findIndex((corner) => near(corner, at)) }];
  }
  paint();
};
$("board").onpointermove = (event) => {
  if (!grip) return;
  grip.points[grip.index] = spot(event);
  paint();
};
$("board").onpointerup = $("board").onpointercancel = act(async () => {
  const held = grip;
  grip = null;
  if (!held) return;
  if (!draft) return save(edited);
  if (draft.kind === "line" && near(...draft.points)) return draft.points.pop();
  // After the tap's own click, which would otherwise land on the dialog.
  if (draft.kind === "line" || held.closing) await new Promise((resolve) => setTimeout(resolve, 50)).then(finish);
});
