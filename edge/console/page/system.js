// The node's health, its settings, and its fleet.

import { call, change, node } from "./api.js";
import { $, act, dot, el, hint, show, tile, toast, what, when } from "./dom.js";
import { meters } from "./memory.js";

export const pause = 1000;

export async function update() {
  const [{ health, broker }, fleet] = await Promise.all([call("status"), call("fleet")]);
  if (health) showHealth(health, broker);
  show($("fleet"), { ...fleet, received_bytes: 0 }, () => (fleet.member ? site(fleet) : []), "This node is on its own. To share one gallery with others, run “edgeid fleet create” on it.");
  const { rotate, mirror, recognition, broker: access } = node.setup;
  $("rotate").value = rotate;
  $("mirror").checked = mirror;
  $("recognition").checked = recognition;
  if ($("broker").shown !== JSON.stringify(access)) {
    $("broker").shown = JSON.stringify(access);
    $("address").value = access?.address ?? "";
    $("user").value = access?.user ?? "";
  }
}

function showHealth(health, broker) {
  const hours = health.uptime_s / 3600;
  const uptime = hours < 1 ? `${Math.floor(60 * hours)} min` : hours < 48 ? `${Math.floor(hours)} h` : `${Math.floor(hours / 24)} days`;
  const tiles = [
    [health.fps, "frames a second"],
    [`${(100 * health.load).toFixed(1)}%`, "of one core"],
    [health.temperature_c === null ? "none" : `${health.temperature_c} °C`, "temperature"],
    [broker ?? "none", "broker"],
    [uptime, `up, ${health.version}`],
  ];
  show($("health"), tiles, () => tiles.map((each) => tile(...each)));
  show($("faults"), health.faults, (faults) => faults.map((fault) => el("li", { className: "bad" }, fault)));
  const stages = Object.entries(health.stage_ms), total = stages.reduce((sum, [, ms]) => sum + ms, 0);
  show($("stages"), stages, () => [meters(stages.map(([stage, ms]) => [stage, ms / total, `${ms.toFixed(2)} ms`]))]);
}

function site({ connected, site: totals, nodes, seen, dropped }) {
  const state = (each) => `${each.online ? `Online, ${each.in_view} in view` : "Offline"}; gallery ${each.in_step ? "in step" : "out of step"}; ${each.version}`;
  return [
    el("div", { className: "tiles" }, tile(totals.occupancy, "on site"), tile(totals.today.in, "in today"), tile(totals.today.out, "out today")),
    el("ul", { className: "rows scroll" }, ...nodes.map((each) => el("li", {}, dot(each.online ? "online" : ""), what(each.node, state(each))))),
    el("h3", { hidden: !seen.length }, "Last seen"),
    el("ul", { className: "rows scroll" }, ...seen.map((each) => el("li", {}, dot(each.present ? "named" : ""), what(each.name, `at ${each.node}`), when(each.time)))),
    hint(`${connected ? "" : "Cut off from the broker. "}Messages dropped: ${dropped.bad} bad, ${dropped.newer} from a newer release.`),
  ];
}

$("rotate").onchange = act(() => change({ rotate: Number($("rotate").value) }));
for (const key of ["mirror", "recognition"]) $(key).onchange = act(() => change({ [key]: $(key).checked }));
$("broker").onsubmit = act(async () => {
  await call("broker", { address: $("address").value, user: $("user").value, password: $("password").value });
  $("password").value = "";
  toast($("address").value ? "Saved. Health shows whether it connects." : "Nothing is published now.");
});
