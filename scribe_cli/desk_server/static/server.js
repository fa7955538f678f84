// Talking to the server, and saying so when that fails.

import { byId } from "./dom.js";

const STOPPED = "The desk is not answering. If it was stopped, run scribe desk again, and open the new address that it prints.";

export const address = (path, query = {}) => `${path}?${new URLSearchParams(query)}`;

async function request(path, options) {
  let response, content;
  try {
    response = await fetch(path, options);
    content = response.headers.get("content-type") === "application/json" ? await response.json() : null;
  } catch {
    throw Object.assign(new Error(STOPPED), { code: "stopped" });
  }
  if (response.ok) return content;
  const otherwise = response.status === 403 ? STOPPED : "Something went wrong in the desk. Its terminal says what.";
  throw Object.assign(new Error(content?.error ?? otherwise), { code: content?.code });
}

export const get = (path, query) => request(address(path, query));
export const post = (path, body) =>
  request(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

// The message stays until it is dismissed, or until something is saved.
export function showTrouble(text, tryAgain = null) {
  byId("trouble-text").textContent = text;
  byId("try-again").hidden = !tryAgain;
  byId("try-again").onclick = tryAgain;
  byId("trouble").hidden = false;
}

export function clearTrouble() {
  byId("trouble").hidden = true;
}

byId("dismiss").onclick = clearTrouble;
