// The panel of corrections and passages, and their keys.

import { byId, count, element, isTyping, onSubmit } from "./dom.js";
import { change, choose, chosenPlaces, onPageChange, page } from "./page.js";
import { address } from "./server.js";
import { openSheet } from "./sheet.js";
import { chooseNothing, hideOrShowCuts, set, viewer } from "./table.js";

const ZONES = { main: "Line", interlinear: "Interlinear line", margin: "Marginal line" };
const ZOOM_STEP = 1.5;

// Makes a change, and then chooses what stands where the first chosen letter stood, so that the keys go on from there.
async function changeChosen(edit, howMany = 1) {
  const first = Math.min(...[...page.chosen].map((glyph) => page.cuts.letters.indexOf(glyph)));
  if (await change(edit)) choose(page.cuts.letters.slice(first, first + howMany));
}

// Makes a change that moves no box, and keeps the same letters chosen.
async function changeKeepingChoice(edit) {
  const boxes = new Set([...page.chosen].map((glyph) => String(glyph.box)));
  if (await change(edit)) choose(page.cuts.letters.filter((glyph) => boxes.has(String(glyph.box))));
  byId("page").focus();
}

async function turnLineRound() {
  const [glyph] = chosenPlaces();
  if (await change({ edit: "invert", glyph })) choose(page.cuts.lines[glyph[0]].glyphs);
}

const ACTIONS = {
  strike: () => changeChosen({ edit: "delete", glyphs: chosenPlaces() }, 0),
  merge: () => changeChosen({ edit: "merge", glyphs: chosenPlaces() }),
  split: () => changeChosen({ edit: "split", glyph: chosenPlaces()[0] }, 2),
  undo: () => change("undo"),
  redo: () => change("redo"),
  "turn-left": () => change({ edit: "turn", by: 270 }),
  "turn-right": () => change({ edit: "turn", by: 90 }),
  "turn-over": () => change({ edit: "turn", by: 180 }),
  "turn-line": turnLineRound,
  "cut-afresh": () => change({ edit: "turn", by: 0 }),
  hide: hideOrShowCuts,
  "open-sheet": openSheet,
  "zoom-in": () => viewer.zoom(ZOOM_STEP),
  "zoom-out": () => viewer.zoom(1 / ZOOM_STEP),
  fit: () => viewer.fit(),
};
for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = action;
byId("zone").onchange = () => changeKeepingChoice({ edit: "rezone", glyphs: chosenPlaces(), zone: byId("zone").value });
onSubmit("relabel", () => changeKeepingChoice({ edit: "relabel", glyphs: chosenPlaces(), letter: byId("letter").value }));
onSubmit("gather", () => changeKeepingChoice({ edit: "gather", glyphs: chosenPlaces(), name: byId("passage").value }));

function inWords(glyphs) {
  if (!glyphs.length) return page.cuts ? `Nothing is chosen. The main text has ${count(page.cuts.lines.filter((line) => line.zone === "main").length, "line")}.` : "";
  const [lines, words] = ["line", "word"].map((unit) => new Set(glyphs.map((glyph) => glyph[unit])));
  const [{ line, place }] = glyphs;
  const where = lines.size > 1 ? count(lines.size, "line") : `${ZONES[line.zone]} ${line.number}`;
  const which = words.size > 1 ? count(words.size, "word") : `word ${place[1] + 1}`;
  return `${where}, ${which}: ${count(glyphs.length, "letter")}.`;
}

function passageRow(name) {
  const glyphs = page.cuts.glyphsOfPassage(name);
  const chosen = glyphs.filter((glyph) => page.chosen.has(glyph));
  const isPart = chosen.length > 0 && chosen.length < glyphs.length;
  const show = () => {
    page.leanings = null;
    choose(glyphs);
    viewer.bringIntoView(glyphs[0].box);
  };
  const release = () => change({ edit: "release", name, glyphs: isPart ? chosen.map((glyph) => glyph.place) : [] });
  return element(
    "li",
    { className: "row" },
    element("bdi", { title: name }, name),
    element("span", { className: "quiet" }, glyphs.length ? count(new Set(glyphs.map((glyph) => glyph.word)).size, "word") : "a region"),
    element("button", { onclick: show, disabled: !glyphs.length }, "Show"),
    element("button", { onclick: release }, isPart ? "Take the chosen words out" : "Ungather"),
  );
}

onPageChange(() => {
  const { cuts } = page;
  const glyphs = [...page.chosen];
  const enable = (isPossible, ...controls) => controls.forEach((control) => (control.disabled = !isPossible));
  byId("chosen").textContent = inWords(glyphs);
  enable(glyphs.length, byId("strike"), byId("zone"), ...byId("relabel").elements, ...byId("gather").elements);
  enable(glyphs.length > 1, byId("merge"));
  enable(glyphs.length === 1, byId("split"));
  enable(cuts, ...["turn-left", "turn-right", "turn-over", "cut-afresh"].map(byId));
  enable(cuts?.letters.length, byId("open-sheet"));
  enable(cuts?.canUndo, byId("undo"), byId("sheet-undo"));
  enable(cuts?.canRedo, byId("redo"));
  byId("letter").value = glyphs.length === 1 ? glyphs[0].letter : "";
  byId("zone").value = glyphs[0]?.line.zone ?? "main";
  const isAtAnAngle = glyphs.length > 0 && glyphs.every(({ line }) => line === glyphs[0].line && line.turn !== cuts.turn);
  byId("as-read").hidden = !isAtAnAngle;
  if (isAtAnAngle) byId("line").src = address(`line/${glyphs[0].place[0]}`, { page: page.key, version: cuts.version });
  byId("warnings").replaceChildren(...(cuts?.warnings ?? []).map((text) => element("li", {}, text)));
  byId("passages").replaceChildren(...(cuts?.passages ?? []).map(passageRow));
  byId("passage-names").replaceChildren(...(cuts?.passages ?? []).map((name) => new Option(name)));
});

const press = (id) => () => byId(id).click();
const typeInto = (id) => () => {
  byId(id).focus();
  byId(id).select();
};
const KEYS = {
  Delete: press("strike"),
  Backspace: press("strike"),
  m: press("merge"),
  s: press("split"),
  r: press("turn-right"),
  g: press("open-sheet"),
  l: typeInto("letter"),
  p: typeInto("passage"),
  h: hideOrShowCuts,
  v: () => set("tool", "point"),
  a: () => set("tool", "area"),
  d: () => set("tool", "draw"),
  x: () => set("tool", "split"),
  1: () => set("level", "letters"),
  2: () => set("level", "words"),
  3: () => set("level", "lines"),
  "+": press("zoom-in"),
  "=": press("zoom-in"),
  "-": press("zoom-out"),
  0: press("fit"),
  PageUp: press("previous"),
  PageDown: press("next"),
  Escape: chooseNothing,
};

addEventListener("keydown", (event) => {
  if (!page.key || event.altKey || document.querySelector("dialog[open]")) return;
  if (isTyping(event)) return event.key === "Escape" && byId("page").focus();
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const withControl = { z: press(event.shiftKey ? "redo" : "undo"), y: press("redo") };
  const action = event.ctrlKey || event.metaKey ? withControl[key] : KEYS[key];
  if (!action) return;
  event.preventDefault();
  byId("page").focus();
  action();
});
