// The tabs. Only the one in view asks the node for anything, and none does while the page is hidden.

import * as activity from "./activity.js";
import { Away, Locked, call, node, refresh } from "./api.js";
import { $, act, toast } from "./dom.js";
import * as live from "./live.js";
import * as memory from "./memory.js";
import * as people from "./people.js";
import * as places from "./places.js";
import * as system from "./system.js";

const TABS = { live, people, places, activity, memory, system };
const SETUP_MS = 1500, RETRY_MS = 2000;
const chosen = () => (Object.hasOwn(TABS, location.hash.slice(1)) ? location.hash.slice(1) : "live");
let wake = () => {}, setupAt = 0;

function open(name) {
  for (const section of document.querySelectorAll("[data-tab]")) section.hidden = section.dataset.tab !== name;
  for (const link of $("tabs").children) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  $("tabs").hidden = $("privacy-switch").hidden = !name;
  $("locked").hidden = Boolean(name);
}

async function turn() {
  if (Date.now() - setupAt > SETUP_MS) {
    await refresh();
    setupAt = Date.now();
    document.title = `${($("node").textContent = node.setup.node)} · EdgeID`;
    $("privacy").checked = node.setup.privacy;
  }
  const name = chosen();
  open(name);
  await TABS[name].update();
  $("offline").hidden = true;
  return name === chosen() ? TABS[name].pause : 0;
}

$("privacy").onchange = act(async () => {
  await call("privacy", { on: $("privacy").checked });
  setupAt = 0;
});
onhashchange = document.onvisibilitychange = () => wake();

while (true) {
  let pause = RETRY_MS;
  try {
    if (!document.hidden) pause = await turn();
  } catch (error) {
    if (error instanceof Locked) break;
    if (error instanceof Away) $("offline").hidden = false;
    else toast(error.message);
  }
  await new Promise((resolve) => setTimeout((wake = resolve), pause));
}
open(null);
