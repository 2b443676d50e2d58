// Requests to the server. If it wants a key, the user is asked, and the request is sent again.

import { byId } from "./dom.js";

let key = null;

export async function post(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  if (key) headers.Authorization = `Bearer ${key}`;
  let response;
  try {
    response = await fetch(route, { method: "POST", headers, body: JSON.stringify(body), signal });
  } catch (error) {
    throw signal?.aborted ? error : new Error("The server did not answer. Is it still running?");
  }
  if (response.status === 401) {
    key = await askForKey(signal);
    return post(route, body, signal);
  }
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({}));
  throw new Error(refusal.detail ?? `The server answered ${response.status}.`);
}

export async function* jsonLines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unread + chunk.value).split("\n");
    unread = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

function askForKey(signal) {
  const [form, field] = [byId("key-form"), byId("key")];
  form.querySelector("label").firstChild.data = key ? "That key was wrong. Try again " : "This server needs its API key ";
  form.hidden = false;
  field.select();
  field.focus();
  return new Promise((resolve, reject) => {
    signal?.addEventListener("abort", () => reject(signal.reason));
    const submitted = (event) => {
      event.preventDefault();
      form.hidden = true;
      resolve(field.value);
    };
    form.addEventListener("submit", submitted, { once: true });
  });
}
