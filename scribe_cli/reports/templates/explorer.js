const data = JSON.parse(document.getElementById("data").textContent);
const [viewer, vote, zoom, total, panel] = ["viewer", "vote", "zoom", "total", "word"].map((id) => document.getElementById(id));
const svg = viewer.firstElementChild;
let chosen = null;

// A character is a window on the page's own photograph, with a little room around it.
function onThePage([x1, y1, x2, y2]) {
  const [view, use] = ["svg", "use"].map((tag) => document.createElementNS(svg.namespaceURI, tag));
  view.setAttribute("viewBox", [x1 - data.margin, y1 - data.margin, x2 - x1 + 2 * data.margin, y2 - y1 + 2 * data.margin].join(" "));
  view.setAttribute("class", "specimen");
  use.setAttribute("href", "#photograph");
  view.append(use);
  return view;
}

function model(number) {
  if (number === null) return "none";
  const [figure, picture, source] = ["div", "img", "small"].map((tag) => document.createElement(tag));
  Object.assign(picture, { className: "specimen", src: data.models[number].picture, alt: "" });
  Object.assign(source, { textContent: data.models[number].source, dir: "ltr" });
  figure.append(picture, source);
  return figure;
}

function showWord() {
  const table = document.createElement("table");
  const characters = data.rtl ? [...chosen.characters].reverse() : chosen.characters;
  const row = (name, content) => {
    const cells = table.insertRow();
    cells.insertCell().append(name);
    characters.forEach((character) => cells.insertCell().append(content(character)));
  };
  row("Questioned", (character) => onThePage(character.place));
  row("Letter", (character) => character.letter ?? "");
  row(`Vote for ${data.claim}`, (character) => character.p.toFixed(2));
  data.hands.forEach((hand, n) => row(`Nearest by ${hand}`, (character) => model(character.nearest[n])));
  table.createCaption().append(`Line ${chosen.line}, word ${chosen.word}: ${vote.value} vote ${chosen[vote.value].toFixed(2)}`);
  panel.replaceChildren(table);
}

const rects = data.words.map((word) => {
  const rect = document.createElementNS(svg.namespaceURI, "rect");
  const [x1, y1, x2, y2] = word.box;
  Object.entries({ x: x1, y: y1, width: x2 - x1, height: y2 - y1, tabindex: 0 }).forEach(([k, v]) => rect.setAttribute(k, v));
  rect.onclick = rect.onfocus = () => {
    rects.forEach((other) => other.classList.toggle("chosen", other === rect));
    chosen = word;
    showWord();
  };
  return svg.appendChild(rect);
});

function showVote() {
  total.value = `whole page: ${data.votes[vote.value].toFixed(3)}`;
  if (chosen) showWord();
}

function resize() {
  const fit = Math.min(viewer.clientWidth, (viewer.offsetHeight - 4) * data.frame[2] / data.frame[3]);
  svg.style.width = `${fit * zoom.value}px`;
}

vote.onchange = showVote;
zoom.oninput = window.onresize = resize;
showVote();
resize();
