// All of one letter on the page, as a sheet, in which one that does not belong stands out.

import { byId, count, element, isTyping, offer, onSubmit } from "./dom.js";
import { change, onPageChange, page } from "./page.js";
import { address } from "./server.js";

// These are as `pictures.py` draws the sheet.
const CELL = 96;
const COLUMNS = 32;

const dialog = byId("sheet");
let picked = new Set();
let shownVersion = null;

function showPicked() {
  byId("sheet-status").textContent = picked.size ? `${count(picked.size, "letter")} picked.` : "Click the ones that are wrong.";
  for (const control of [byId("sheet-strike"), ...byId("sheet-relabel").elements]) control.disabled = !picked.size;
  byId("sheet-split").disabled = byId("sheet-merge").disabled = picked.size !== 1;
}

function cell(glyph, number, picture) {
  const specimen = element("span");
  specimen.style.background = `url("${picture}") ${-CELL * (number % COLUMNS)}px ${-CELL * Math.floor(number / COLUMNS)}px`;
  const where = `${glyph.line.zone === "main" ? "line" : glyph.line.zone} ${glyph.line.number}, word ${glyph.place[1] + 1}`;
  const button = element("button", { ariaPressed: "false" }, specimen, where);
  button.onclick = () => {
    if (!picked.delete(glyph)) picked.add(glyph);
    button.ariaPressed = String(picked.has(glyph));
    showPicked();
  };
  return button;
}

function showSheet(letter = byId("sheet-letter").value) {
  const byLetter = Map.groupBy(page.cuts.letters, (glyph) => glyph.letter);
  const choices = [...byLetter.keys()].sort().map((each) => [each, `${each || "unnamed"}\u200e (${byLetter.get(each).length})`]);
  offer(byId("sheet-letter"), choices);
  if (byLetter.has(letter)) byId("sheet-letter").value = letter;
  const shown = byId("sheet-letter").value;
  const picture = address("sheet", { page: page.key, letter: shown, version: page.cuts.version });
  byId("cells").replaceChildren(...(byLetter.get(shown) ?? []).map((glyph, number) => cell(glyph, number, picture)));
  [picked, shownVersion] = [new Set(), page.cuts.version];
  showPicked();
}

export function openSheet() {
  showSheet([...page.chosen][0]?.letter ?? page.cuts.letters.find((glyph) => glyph.letter)?.letter);
  dialog.showModal();
}

// The sheet hides the page's own message, so it repeats it.
async function changeHere(edit) {
  if (!(await change(edit))) byId("sheet-status").textContent = byId("trouble-text").textContent;
  if (!dialog.contains(document.activeElement) || document.activeElement.disabled) byId("cells").firstChild?.focus();
}

const places = () => [...picked].map((glyph) => glyph.place);
function withTheNext() {
  const [glyph] = picked;
  const { glyphs } = glyph.line;
  return glyphs.slice(glyphs.indexOf(glyph), glyphs.indexOf(glyph) + 2).map((each) => each.place);
}

byId("sheet-letter").onchange = () => showSheet();
byId("sheet-strike").onclick = () => changeHere({ edit: "delete", glyphs: places() });
byId("sheet-split").onclick = () => changeHere({ edit: "split", glyph: places()[0] });
byId("sheet-merge").onclick = () => changeHere({ edit: "merge", glyphs: withTheNext() });
byId("sheet-undo").onclick = () => changeHere("undo");
byId("sheet-close").onclick = () => dialog.close();
onSubmit("sheet-relabel", () => changeHere({ edit: "relabel", glyphs: places(), letter: byId("sheet-new").value }));

dialog.addEventListener("keydown", (event) => {
  if (isTyping(event) || event.altKey) return;
  const keys = event.ctrlKey || event.metaKey ? { z: "sheet-undo" } : { Delete: "sheet-strike", s: "sheet-split", m: "sheet-merge" };
  byId(keys[event.key])?.click();
  if (event.target.parentNode === byId("cells")) ({ ArrowLeft: event.target.previousSibling, ArrowRight: event.target.nextSibling })[event.key]?.focus();
});

onPageChange(() => {
  if (!dialog.open) return;
  if (!page.cuts) dialog.close();
  else if (page.cuts.version !== shownVersion) showSheet();
});
