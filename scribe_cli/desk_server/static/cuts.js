// A page's lines, words and letters as the server gave them: finding them on the page, and drawing them.

const ZONE_COLOURS = { main: "#0b5cad", interlinear: "#b000b5", margin: "#b000b5" };
const ZONE_LETTERS = { main: "", interlinear: "i", margin: "m" };
const LEANING_COLOURS = { 1: "#0b5cad", "-1": "#b3200e" };
const SMALLEST_LETTERS_NAMED = 22;

const union = (boxes) => [0, 1, 2, 3].map((side) => (side < 2 ? Math.min : Math.max)(...boxes.map((box) => box[side])));
export const middleOf = ([x1, y1, x2, y2]) => [(x1 + x2) / 2, (y1 + y2) / 2];

function isWithin([x, y], outline) {
  let isInside = false;
  outline.forEach(([x1, y1], corner) => {
    const [x2, y2] = outline[(corner + 1) % outline.length];
    if (y1 > y !== y2 > y && x < x1 + ((y - y1) * (x2 - x1)) / (y2 - y1)) isInside = !isInside;
  });
  return isInside;
}

// Each letter, word and line gets its `box` and its `glyphs`, so that all three can be chosen alike.
export class Cuts {
  constructor(data) {
    Object.assign(this, data);
    this.lines.forEach((line, lineIndex) => {
      line.words.forEach((word, wordIndex) => {
        word.glyphs.forEach((glyph, index) => Object.assign(glyph, { place: [lineIndex, wordIndex, index], word, line, glyphs: [glyph] }));
        Object.assign(word, { line, box: union(word.glyphs.map((glyph) => glyph.box)) });
      });
      Object.assign(line, { line, glyphs: line.words.flatMap((word) => word.glyphs), box: union(line.words.map((word) => word.box)) });
    });
    this.words = this.lines.flatMap((line) => line.words);
    this.letters = this.lines.flatMap((line) => line.glyphs);
    this.passages = [...new Set([...this.words.flatMap((word) => word.passages), ...this.regions])];
  }

  static unitOf(glyph, level) {
    return { letters: glyph, words: glyph.word, lines: glyph.line }[level];
  }

  // Of boxes that overlap at a point, that whose middle is nearest.
  glyphAt([x, y]) {
    const reach = this.letterHeight / 3;
    const distance = (glyph) => Math.hypot(middleOf(glyph.box)[0] - x, middleOf(glyph.box)[1] - y);
    const holding = (room) => this.letters.filter(({ box }) => x > box[0] - room && x < box[2] + room && y > box[1] - room && y < box[3] + room);
    return [holding(0), holding(reach)].flatMap((glyphs) => glyphs.sort((one, other) => distance(one) - distance(other)))[0];
  }

  glyphsWithin(outline) {
    return this.letters.filter((glyph) => isWithin(middleOf(glyph.box), outline));
  }

  glyphsOfPassage(name) {
    return this.letters.filter((glyph) => glyph.word.passages.includes(name));
  }

  draw(context, viewer, level, chosen) {
    const place = viewer.placer();
    for (const unit of this[level]) {
      Object.assign(context, { strokeStyle: ZONE_COLOURS[unit.line.zone], lineWidth: unit.line.zone === "main" ? 1 : 2 });
      if (level === "lines") this.#traceLine(context, unit, place);
      else context.strokeRect(...place(unit.box));
    }
    context.fillStyle = "#1b8a5a30";
    for (const word of this.words) if (word.passages.length) context.fillRect(...place(word.box));
    Object.assign(context, { fillStyle: "#ffd23f55", strokeStyle: "#000", lineWidth: 2 });
    for (const unit of new Set([...chosen].map((glyph) => (level !== "letters" && glyph.word.glyphs.every((each) => chosen.has(each)) ? glyph.word : glyph)))) {
      context.fillRect(...place(unit.box));
      context.strokeRect(...place(unit.box));
    }
    this.#drawUnread(context, place);
    this.#drawNames(context, place, level === "letters" && this.letterHeight * viewer.scale > SMALLEST_LETTERS_NAMED);
  }

  // A box round a sloping line would take in its neighbours, so a line is drawn from word to word.
  #traceLine(context, line, place) {
    const runsDown = place(line.box)[3] > place(line.box)[2];
    const boxes = line.words.map((word) => place(word.box)).sort((one, other) => one[+runsDown] - other[+runsDown]);
    const near = boxes.flatMap(([x, y, width, height]) => [[x, y], runsDown ? [x, y + height] : [x + width, y]]);
    const far = boxes.flatMap(([x, y, width, height]) => [runsDown ? [x + width, y] : [x, y + height], [x + width, y + height]]);
    context.beginPath();
    for (const point of [...near, ...far.reverse()]) context.lineTo(...point);
    context.closePath();
    context.stroke();
  }

  #drawUnread(context, place) {
    Object.assign(context, { strokeStyle: "#b3200e", lineWidth: 2 });
    context.setLineDash([7, 5]);
    for (const box of this.unread) context.strokeRect(...place(box));
    context.setLineDash([]);
  }

  #drawNames(context, place, withLetters) {
    Object.assign(context, { font: "12px system-ui, sans-serif", textAlign: "center", textBaseline: "middle", strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" });
    const write = (text, x, y, colour) => {
      context.fillStyle = colour;
      context.strokeText(text, x, y);
      context.fillText(text, x, y);
    };
    for (const line of this.lines) {
      const [x, y, width, height] = place(line.glyphs[0].box);
      const at = { rtl: [x + width + 12, y + height / 2], ltr: [x - 12, y + height / 2] }[this.direction] ?? [x + width / 2, y - 10];
      write(ZONE_LETTERS[line.zone] + line.number, ...at, ZONE_COLOURS[line.zone]);
    }
    for (const box of this.unread) write("not read", place(box)[0] + 26, place(box)[1] - 8, "#b3200e");
    for (const glyph of withLetters ? this.letters : []) {
      const [x, y, width, height] = place(glyph.box);
      write(glyph.letter, x + width / 2, y + height + 8, ZONE_COLOURS[glyph.line.zone]);
    }
  }
}

// As in the report: a solid underline leans towards the claim, a broken one away, and a thin grey one neither way.
export function drawLeanings(context, viewer, leanings) {
  const place = viewer.placer();
  for (const { side, words } of leanings) {
    context.setLineDash(side < 0 ? [6, 4] : []);
    Object.assign(context, { strokeStyle: LEANING_COLOURS[side] ?? "#333", lineWidth: side ? 4 : 1.5, lineCap: "butt" });
    context.beginPath();
    const runsDown = place(union(words))[3] > place(union(words))[2];
    for (const [x, y, width, height] of words.map(place)) {
      context.moveTo(...(runsDown ? [x - 4, y] : [x, y + height + 4]));
      context.lineTo(...(runsDown ? [x - 4, y + height] : [x + width, y + height + 4]));
    }
    context.stroke();
  }
  context.setLineDash([]);
}
