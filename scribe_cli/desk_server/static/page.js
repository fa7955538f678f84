// The page that is open: its cuts, what is chosen on it, and the one way in which a change is saved.

import { Cuts } from "./cuts.js";
import { byId } from "./dom.js";
import { clearTrouble, get, post, showTrouble } from "./server.js";

const WORTH_ANOTHER_TRY = ["stopped", "unwritable"];

// `chosen` is a set of glyphs, and `leanings` those of the last answer, for as long as the cuts stay as they were.
export const page = { key: null, cuts: null, chosen: new Set(), leanings: null };

const listeners = [];
let isSaving = false;

export const onPageChange = (listener) => listeners.push(listener);
export const announce = () => listeners.forEach((listener) => listener());

export function choose(glyphs) {
  page.chosen = new Set(glyphs);
  announce();
}

export const chosenPlaces = () => [...page.chosen].map((glyph) => glyph.place);

function take(data) {
  Object.assign(page, { cuts: new Cuts(data), chosen: new Set(), leanings: null });
  byId("status").textContent = data.remark ?? (data.corrected ? "All corrections are saved" : "No corrections");
  announce();
}

// Shows what is on the disk, unless that is what is shown already.
export async function refresh() {
  const { key } = page;
  const data = await get("cuts", { page: key });
  if (key === page.key && !isSaving && data.version !== page.cuts?.version) take(data);
}

export function openPage(key) {
  Object.assign(page, { key, cuts: null, chosen: new Set(), leanings: null });
  byId("status").textContent = key ? "Reading the page…" : "";
  announce();
  if (key) refresh().catch((error) => key === page.key && notSaved(error.message, null, "Not read"));
}

function notSaved(text, tryAgain, status = "Not saved") {
  byId("status").textContent = status;
  showTrouble(text, tryAgain);
}

// The page shows a change only once it is on the disk. The result says whether it is.
export async function change(edit, key = page.key, version = page.cuts?.version) {
  if (isSaving) {
    showTrouble("The last change is still being saved, so this one was not made. Make it again in a moment.");
    return false;
  }
  isSaving = true;
  clearTrouble();
  byId("status").textContent = ["cut", "invert", "turn"].includes(edit.edit) ? "Cutting…" : "Saving…";
  try {
    const data = await post("cuts", { page: key, version, change: edit });
    if (key === page.key) take(data);
    return key === page.key;
  } catch (error) {
    isSaving = false;
    if (error.code === "changed_elsewhere") await refresh().catch(() => {});
    const tryAgain = WORTH_ANOTHER_TRY.includes(error.code) ? () => change(edit, key, version) : null;
    notSaved(tryAgain ? `That change was not saved. ${error.message}` : error.message, tryAgain);
    return false;
  } finally {
    isSaving = false;
  }
}

addEventListener("beforeunload", (event) => isSaving && event.preventDefault());
addEventListener("focus", () => page.cuts && refresh().catch(() => {}));
