// Enrolling people, and looking after the gallery.

import { call, change, node, refresh, send, upload } from "./api.js";
import { $, act, askName, button, dialog, el, hint, plural, show, toast, what, when } from "./dom.js";
import { Painter, decoded } from "./paint.js";

export const pause = 1000;
const MOST_SHOWN = 100, SEARCH_FROM = 12;
const picture = (src, alt) => el("img", { src, alt });
const told = (result) => [`${result.name}: ${plural(result.added, "view")} added`, ...result.warnings].join(". Warning: ");

export async function update() {
  const [{ people }, { strangers }] = await Promise.all([call("people"), call("strangers")]);
  $("find").hidden = people.length < SEARCH_FROM && !$("find").value;
  const found = people.filter(({ name }) => name.toLowerCase().includes($("find").value.toLowerCase()));
  const more = found.length > MOST_SHOWN ? [el("li", { className: "hint" }, `And ${found.length - MOST_SHOWN} more.`)] : [];
  show($("roster"), found, () => [...found.slice(0, MOST_SHOWN).map(row), ...more], people.length ? "Nobody has that name." : "Nobody is enrolled yet.");
  show($("strangers"), strangers.map(({ track }) => track), () => strangers.map(stranger));
  show($("keep"), node.setup.keep_strangers, (on) => (($("keep").checked = on), []));
}

function row(person) {
  const detail = `${plural(person.views, "view")}${person.learnt ? `, ${person.learnt} learnt` : ""}`;
  const actions = [button("Views", () => views(person)), button("Rename", () => rename(person)), button("Forget", () => forget(person), "danger")];
  return el("li", {}, what(person.name, detail), el("div", { className: "buttons" }, ...actions));
}

async function views({ name, person }) {
  const grid = el("div", { className: "faces" }), note = hint("A view of somebody else, or a poor one, is best deleted.");
  const fill = async () => {
    const { views } = await call("views", { name: person });
    const remove = (view) => call("delete_view", { name: person, view }).then(fill);
    grid.replaceChildren(...views.map((each) => el("div", {}, picture(each.picture, `A view of ${name}`), views.length > 1 && button("Delete", () => remove(each.view), "danger"))));
  };
  await fill();
  await dialog(name, [note, grid], null, "Close");
}

async function rename({ name, person }) {
  const to = await askName(`Rename ${name}`, name, "Rename");
  if (to) await call("rename", { name: person, to }).then(update);
}

async function forget({ name, person }) {
  if (!(await dialog(`Forget ${name}?`, [hint("Their pictures, templates and history are erased. This cannot be undone.")], "Forget"))) return;
  await call("forget", { name: person });
  $("uploads").replaceChildren();
  await update();
}

function stranger({ track, seen, picture: src }) {
  const choice = button(picture(src, "An unknown visitor"), async () => {
    const name = $("name").value.trim() || (await askName("Who is this?", "", "Enrol", el("div", { className: "faces" }, picture(src, ""))));
    if (!name) return;
    toast(told(await call("enroll_stranger", { track, name })));
    $("name").value = "";
  });
  choice.append(when(seen * 1000));
  return choice;
}

async function sit() {
  let progress = await call("enroll", { name: $("name").value }), open = true;
  const canvas = el("canvas"), advice = el("p", { className: "advice", ariaLive: "polite" }), bar = el("progress", { value: 0 });
  dialog(`Enrolling ${progress.name}`, [el("div", { className: "screen" }, canvas), advice, bar]).then(() => (open = false));
  try {
    while (progress.state === "running") {
      if (advice.textContent !== progress.advice) advice.textContent = progress.advice;
      bar.value = progress.share;
      const live = await call("live"), painter = new Painter(canvas, await decoded(live));
      live.tracks.forEach(({ face }) => face && painter.box(face, "named", 2));
      await new Promise((resolve) => setTimeout(resolve, 80));
      progress = await call("enrolment", { cancel: !open });
    }
  } finally {
    canvas.closest("dialog").close();
  }
  toast(progress.state === "done" ? told(progress) : progress.advice);
  if (progress.state === "done") $("name").value = "";
  await update();
}

async function enrolFile(name, file) {
  const result = await upload("upload", file, { name });
  if (!result.faces) return told(result);
  const choices = result.faces.map((src, index) => el("button", { value: index + 1 }, picture(src, `Face ${index + 1}`)));
  const face = await dialog(`Which face is ${name}?`, [el("div", { className: "faces" }, ...choices)], null, "None of these");
  return face ? told(await upload("upload", file, { name, face })) : `${file.name}: skipped`;
}

const taken = (input) => {
  const files = [...input.files];
  input.value = "";
  return files;
};

$("enrol").onsubmit = act(sit);
$("find").oninput = act(update);
$("keep").onchange = act(() => change({ keep_strangers: $("keep").checked }));
$("upload").onclick = () => $("enrol").reportValidity() && $("files").click();
$("files").onchange = act(async () => {
  const name = $("name").value;
  $("uploads").replaceChildren();
  for (const file of taken($("files"))) {
    const line = $("uploads").appendChild(el("li", {}, `Reading ${file.name}…`));
    await enrolFile(name, file).then((text) => (line.textContent = text), (error) => Object.assign(line, { textContent: error.message, className: "bad" }));
  }
  await update();
});
$("export").onclick = act(async () => {
  const href = URL.createObjectURL(await (await send("export")).blob());
  el("a", { href, download: `edgeid-${node.setup.node}.zip` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
});
$("import").onclick = () => $("archive").click();
$("archive").onchange = act(async () => {
  const { people, views } = await upload("import", taken($("archive"))[0]);
  toast(`Imported ${people} ${people === 1 ? "person" : "people"}, with ${plural(views, "new view")}.`);
  await refresh().then(update);
});
