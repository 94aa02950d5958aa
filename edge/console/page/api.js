// Talking to the node. The token leaves the address bar at once, and stays in this origin's storage.

const given = new URLSearchParams(location.search).get("token");
let token = given ?? localStorage.getItem("token");
if (given) history.replaceState(null, "", location.pathname + location.hash);

export const node = { setup: null };

export class Locked extends Error {}
export class Away extends Error {}

export async function send(path, body) {
  if (!token || !/^[\w-]+$/.test(token)) throw new Locked();
  const options = { method: body === undefined ? "GET" : "POST", headers: { Authorization: `Bearer ${token}` }, body };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Away("The node does not answer.");
  });
  if (response.ok) return response;
  const { error } = await response.json();
  throw [401, 403].includes(response.status) || error.includes("wrong tokens") ? new Locked(error) : new Error(error);
}

export async function call(name, values = {}) {
  return (await send(name, JSON.stringify(values))).json();
}

export async function upload(name, file, values = {}) {
  return (await send(`${name}?${new URLSearchParams({ file: file.name, ...values })}`, file)).json();
}

export async function refresh() {
  node.setup = await call("setup");
  localStorage.setItem("token", token);
}

export async function change(changes) {
  try {
    await call("settings", { changes });
  } finally {
    await refresh();
  }
}
