const data = JSON.parse(document.getElementById("data").textContent);
const [viewer, vote, zoom, total, panel] = ["viewer", "vote", "zoom", "total", "word"].map((id) => document.getElementById(id));
const svg = viewer.firstElementChild;
let chosen = null;

function sprite(index) {
  const span = document.createElement("span");
  span.className = "sprite";
  span.style.backgroundPosition = `${-32 * (index % data.across)}px ${-32 * Math.floor(index / data.across)}px`;
  return span;
}

function showWord() {
  const table = document.createElement("table");
  const row = (name, content) => {
    const cells = table.insertRow();
    cells.insertCell().append(name);
    chosen.characters.forEach((character) => cells.insertCell().append(content(character)));
  };
  row("This page", (character) => sprite(character.sprite));
  row("Letter", (character) => character.letter ?? "");
  row(`Probability of ${data.hands[0]}`, (character) => character.p.toFixed(2));
  data.hands.forEach((hand, n) => row(`Nearest by ${hand}`, (c) => (c.nearest[n] === null ? "none" : sprite(c.nearest[n]))));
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

function tint() {
  data.words.forEach((word, n) => {
    const lean = word[vote.value] - data.even;
    rects[n].setAttribute("fill", lean < 0 ? data.against : data.for);
    rects[n].setAttribute("fill-opacity", (data.opacity * Math.abs(lean)) / (lean < 0 ? data.even : 1 - data.even));
    rects[n].setAttribute("stroke", lean < 0 ? "#000" : "none");
  });
  total.value = `whole page: ${data.votes[vote.value].toFixed(3)}`;
  if (chosen) showWord();
}

function resize() {
  const fit = Math.min(viewer.clientWidth, (viewer.offsetHeight - 4) * data.frame[2] / data.frame[3]);
  svg.style.width = `${fit * zoom.value}px`;
}

vote.onchange = tint;
zoom.oninput = window.onresize = resize;
tint();
resize();
