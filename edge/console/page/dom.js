// Building the page. Text only ever goes in as text nodes, so a name can never be markup.

export const $ = (id) => document.getElementById(id);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const hint = (text) => el("p", { className: "hint" }, text);
export const dot = (kind) => el("span", { className: `dot ${kind}` });
export const what = (title, detail) => el("div", { className: "what" }, el("b", {}, title), el("small", {}, detail));
export const tile = (value, label) => el("div", {}, el("b", {}, String(value)), el("small", {}, label));
export const plural = (count, word) => `${count} ${word}${count === 1 ? "" : "s"}`;

export function when(stamp) {
  const moment = new Date(stamp);
  const today = moment.toDateString() === new Date().toDateString();
  const form = today ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" };
  return el("time", {}, moment.toLocaleString([], form));
}

// Only if the data differs, so that a button is never replaced under a finger.
export function show(parent, data, build, empty) {
  const key = JSON.stringify(data);
  if (parent.shown === key) return;
  parent.shown = key;
  const children = build(data);
  parent.replaceChildren(...(children.length || !empty ? children : [el(parent.tagName === "UL" ? "li" : "p", { className: "hint" }, empty)]));
}

export function toast(text) {
  Object.assign($("toast"), { textContent: text, hidden: false });
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => ($("toast").hidden = true), 3000 + 40 * text.length);
}

export const act = (work) => async (event) => {
  if (event.type === "submit") event.preventDefault();
  try {
    await work(event);
  } catch (error) {
    toast(error.message);
  }
};

export const button = (label, work, className = "") => el("button", { type: "button", className, onclick: act(work) }, label);

// Resolves to the value of the button that closed it, or to "" if it was dismissed.
export function dialog(title, content, confirm, dismiss = "Cancel") {
  const box = el("dialog", { ariaLabel: title });
  const yes = confirm && el("button", { value: "yes", className: "primary" }, confirm);
  const buttons = el("div", { className: "buttons" }, yes, button(dismiss, () => box.close()));
  box.append(el("form", { method: "dialog" }, el("h2", {}, title), ...content, buttons));
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => (box.onclose = () => (box.remove(), resolve(box.returnValue))));
}

export async function askName(title, value, confirm, ...content) {
  const input = el("input", { value, required: true, maxLength: 100, autofocus: true, onfocus: () => input.select() });
  return (await dialog(title, [...content, el("label", {}, "Name", input)], confirm)) && input.value.trim();
}
