// The live view: who is there, why a face has no name, and the framing.

import { call, node } from "./api.js";
import { $, act, button, dialog, dot, el, hint, show, tile, toast, what } from "./dom.js";
import { Painter, decoded, pointer, standing } from "./paint.js";

export const pause = 80;
let tracks = [];

export async function update() {
  const live = await call("live"), image = await decoded(live);
  tracks = live.tracks;
  const painter = new Painter($("picture"), image);
  if (image) node.setup.shapes.forEach((shape) => painter.shape(shape));
  if (live.window && live.window[2] < 0.995) painter.box(live.window, "window", 2, [7, 5]);
  tracks.forEach((track) => painter.track(track));
  new Painter($("framed"), image, live.window ?? undefined);
  $("dark").hidden = Boolean(image);
  $("dark").textContent = live.privacy ? "Privacy is on. The camera is closed." : live.faults?.[0] ?? "Waiting for the camera.";
  $("stream").value = new URL(`stream/framed.mjpg?token=${node.setup.viewer_token}`, location);
  listTracks(live.needed_px);
  listModes(live.mode);
  listCounts(live.counts);
}

function listTracks(needed) {
  show($("tracks"), tracks.map(({ track, name }) => [track, name]), () => tracks.map(row), "Nobody is in view.");
  tracks.forEach((track, index) => {
    const [mark, text, eyes] = $("tracks").children[index].children, px = Math.round(track.eye_distance_px);
    mark.className = `dot ${standing(track)}`;
    text.lastChild.textContent = track.name ? `Track ${track.track}` : `${track.reason[0].toUpperCase()}${track.reason.slice(1)}: ${track.advice}`;
    Object.assign(eyes, { hidden: !track.face, className: px < needed ? "eyes short" : "eyes", textContent: `eyes ${px} px, of ${needed} needed` });
  });
}

function row(track) {
  const title = what(track.name ?? `Track ${track.track}`);
  return el("li", {}, dot(""), title, el("span"), button("Follow", () => follow(track)), track.name && button("Wrong name", () => wrong(track.name, track.track)));
}

export async function wrong(name, track) {
  const effect = hint(`From now on this camera needs a closer match to say “${name}”, and what it has learnt of them is dropped.`);
  if (!(await dialog(`Was that not ${name}?`, [effect], "Mark as wrong"))) return;
  await call("wrong", { name, track });
  toast(`The memory is now stricter about ${name}.`);
}

const follow = (track) => call("framing", { mode: track.name ? `follow:${track.name}` : `track:${track.track}` });

function listModes(mode) {
  const modes = new Map([["group", "Everybody"], ["largest", "The nearest person"], ["off", "Off"]]);
  for (const { kind, name } of node.setup.shapes) if (kind === "zone") modes.set(`zone:${name}`, `Whoever is in ${name}`);
  for (const name of node.setup.names) modes.set(`follow:${name}`, `Follow ${name}`);
  if (!modes.has(mode)) modes.set(mode, `Follow ${mode.replace(":", " ")}`);
  show($("mode"), [mode, ...modes], () => [...modes].map(([value, label]) => new Option(label, value, false, value === mode)));
}

function listCounts(counts) {
  $("today-card").hidden = !counts;
  if (!counts) return;
  const lines = Object.entries(counts.lines).flatMap(([name, { today }]) => [[today.in, `${name}, in`], [today.out, `${name}, out`]]);
  const zones = Object.entries(counts.zones).map(([name, zone]) => [zone.occupancy, `in ${name} now`]);
  const inside = lines.length ? [[counts.occupancy, "inside now"]] : [];
  show($("today"), [...lines, ...inside, ...zones], (tiles) => tiles.map((each) => tile(...each)));
}

$("mode").onchange = act(() => call("framing", { mode: $("mode").value }));
$("stream").onfocus = () => $("stream").select();
$("picture").onclick = act((event) => {
  const [x, y] = pointer(event), slack = 0.03;
  const holds = (box) => box && Math.abs(x - box[0] - box[2] / 2) < box[2] / 2 + slack && Math.abs(y - box[1] - box[3] / 2) < box[3] / 2 + slack;
  const track = tracks.find((each) => holds(each.face)) ?? tracks.find((each) => holds(each.body));
  return track && follow(track);
});
