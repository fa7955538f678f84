// The page on the table: its tools, and what the pointer and the arrow keys do there.

import { Cuts, drawLeanings, middleOf } from "./cuts.js";
import { byId } from "./dom.js";
import { change, choose, onPageChange, page } from "./page.js";
import { get } from "./server.js";
import { Viewer } from "./viewer.js";

const HINTS = {
  point: "Click to choose, with Shift to add. Drag to move the page, and scroll to zoom. Purple is outside the main text.",
  area: "Draw round what you want to choose, with Shift to add. Or click each corner, and press Enter.",
  draw: "Draw closely round one line, at any angle. It replaces the letters whose middles lie within. Or click each corner, and press Enter.",
  split: "Click a letter where it should be split.",
};
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
// These three are in pixels of the screen.
const LEAST_DRAG = 5;
const OUTLINE_STEP = 3;
const KEYBOARD_STEP = 20;

const canvas = byId("page");
const setting = (name) => document.querySelector(`[name=${name}]:checked`).value;
const isOutlining = () => ["area", "draw"].includes(setting("tool"));
let outline = [];
let drag = null;
let areCutsHidden = false;
let isSteeredByKeys = false;

export const viewer = new Viewer(canvas, (context) => {
  if (page.cuts && page.leanings) drawLeanings(context, viewer, page.leanings);
  else if (page.cuts && !areCutsHidden) page.cuts.draw(context, viewer, setting("level"), page.chosen);
  const { matrix, middle: [x, y] } = viewer;
  context.beginPath();
  for (const corner of outline.map(([x, y]) => matrix.transformPoint({ x, y }))) context.lineTo(corner.x, corner.y);
  context.closePath();
  if (outline.length === 1) context.rect(...viewer.placer()([...outline[0], ...outline[0]]).slice(0, 2), 3, 3);
  if (isOutlining() && isSteeredByKeys) {
    context.rect(x - 12, y, 24, 0.1);
    context.rect(x, y - 12, 0.1, 24);
  }
  for (const [strokeStyle, lineWidth] of [["#fff", 4], ["#000", 2]]) Object.assign(context, { strokeStyle, lineWidth }).stroke();
});

export function set(name, value) {
  document.querySelector(`[name=${name}][value=${value}]`).checked = true;
  showTool();
}

function showTool() {
  outline = [];
  page.leanings = null;
  canvas.classList.toggle("drawing", setting("tool") !== "point");
  byId("hint").textContent = HINTS[setting("tool")];
  viewer.redraw();
}

export function hideOrShowCuts() {
  areCutsHidden = !areCutsHidden;
  byId("hide").ariaPressed = String(areCutsHidden);
  viewer.redraw();
}

export function chooseNothing() {
  showTool();
  choose([]);
}

export async function showImage(key) {
  viewer.turn = 0;
  viewer.show(null, null);
  showTool();
  canvas.focus();
  // Whatever keeps the image from being read also keeps its cuts, whose error is shown.
  const image = await get("image", { page: key }).catch(() => null);
  if (key === page.key) viewer.show(key, image);
}

const wholeUnits = (glyphs) => [...new Set(glyphs.map((glyph) => Cuts.unitOf(glyph, setting("level"))))].flatMap((unit) => unit.glyphs);

async function finishOutline(adds) {
  const corners = outline;
  if (corners.length >= 3 && page.cuts) {
    if (setting("tool") === "draw") (await change({ edit: "cut", outline: corners })) && choose(page.cuts.glyphsWithin(corners));
    else choose([...(adds ? page.chosen : []), ...wholeUnits(page.cuts.glyphsWithin(corners))]);
  }
  outline = [];
  viewer.redraw();
}

function click(point, adds) {
  const glyph = page.cuts?.glyphAt(point);
  page.leanings = null;
  if (isOutlining()) outline.push(point);
  else if (setting("tool") === "split") glyph && change({ edit: "split", glyph: glyph.place, at: point });
  else if (!adds) choose(glyph ? wholeUnits([glyph]) : []);
  else if (page.chosen.has(glyph)) choose(page.chosen.difference(new Set(wholeUnits([glyph]))));
  else if (glyph) choose([...page.chosen, ...wholeUnits([glyph])]);
  viewer.redraw();
}

canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  isSteeredByKeys = false;
  drag = { last: [event.offsetX, event.offsetY], hasMoved: false, draws: isOutlining() && event.button === 0 };
});

canvas.addEventListener("pointermove", (event) => {
  if (!drag) return;
  const [across, down] = [event.offsetX - drag.last[0], event.offsetY - drag.last[1]];
  if (Math.hypot(across, down) < (!drag.hasMoved ? LEAST_DRAG : drag.draws ? OUTLINE_STEP : 0)) return;
  if (drag.draws && !drag.hasMoved) outline = [viewer.toImage(drag.last)];
  Object.assign(drag, { last: [event.offsetX, event.offsetY], hasMoved: true });
  if (drag.draws) outline.push(viewer.toImage(drag.last));
  else viewer.pan(across, down);
  viewer.redraw();
});

canvas.addEventListener("pointerup", (event) => {
  if (drag?.hasMoved && drag.draws) finishOutline(event.shiftKey);
  else if (drag && !drag.hasMoved && event.button === 0) click(viewer.toImage(drag.last), event.shiftKey);
  drag = null;
});
canvas.addEventListener("pointercancel", () => (drag = null));
canvas.addEventListener("contextmenu", (event) => isOutlining() && event.preventDefault());

// Along a line the arrows go in the order of reading. Across, they go to what is nearest in the neighbouring line.
function neighbour(unit, [across, down]) {
  const { cuts } = page;
  const level = setting("level");
  const [onwards, nextLine] = { ltr: [across, down], rtl: [-across, down], "ttb-lr": [down, across], "ttb-rl": [down, -across] }[cuts.direction];
  if (onwards || level === "lines") return cuts[level][cuts[level].indexOf(unit) + (onwards || nextLine)];
  const line = cuts.lines[cuts.lines.indexOf(unit.line) + nextLine];
  const distance = (other) => Math.hypot(...middleOf(other.box).map((value, axis) => value - middleOf(unit.box)[axis]));
  return cuts[level].filter((other) => other.line === line).sort((one, other) => distance(one) - distance(other))[0];
}

function step(arrow, adds) {
  const last = [...page.chosen].at(-1);
  const unit = last ? neighbour(Cuts.unitOf(last, setting("level")), arrow) : page.cuts[setting("level")][0];
  if (!unit) return;
  page.leanings = null;
  choose([...(adds ? page.chosen.difference(new Set(unit.glyphs)) : []), ...unit.glyphs]);
  viewer.bringIntoView(unit.box);
}

canvas.addEventListener("keydown", (event) => {
  const arrow = ARROWS[event.key];
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (arrow && isOutlining()) viewer.pan(...arrow.map((way) => -way * KEYBOARD_STEP * (event.shiftKey ? 5 : 1)));
  else if (arrow && page.cuts) step(arrow, event.shiftKey);
  else if (event.key === " " && isOutlining()) outline.push(viewer.toImage(viewer.middle));
  else if (event.key === "Enter" && isOutlining()) finishOutline(event.shiftKey);
  else return;
  isSteeredByKeys ||= event.key !== "Enter";
  event.preventDefault();
  viewer.redraw();
});

byId("tools").addEventListener("change", showTool);
// After a click on a tool the keys should work on the page. One who came by Tab keeps their place.
byId("tools").addEventListener("pointerup", () => setTimeout(() => canvas.focus()));

onPageChange(() => {
  if (page.cuts && page.cuts.turn !== viewer.turn) {
    viewer.turn = page.cuts.turn;
    viewer.fit();
  }
  byId("hint").textContent = page.leanings ? "The answer is shown in place of the cuts. Click the page to see them again." : HINTS[setting("tool")];
  viewer.redraw();
});
