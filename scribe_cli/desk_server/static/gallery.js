// The folder's pages as thumbnails. Only those in view are fetched, and read to see whether they read well.

import { byId, count, element } from "./dom.js";
import { address, post } from "./server.js";

const MILLISECONDS_BETWEEN_ASKING = 700;

const leaves = new Map();
const awaitingMarks = new Set();
let lastTicked = null;

export const linkTo = (key) => `#${encodeURIComponent(key)}`;
export const tickedPages = () => [...leaves].filter(([, leaf]) => leaf.tick.checked).map(([key]) => key);

export function untick() {
  for (const leaf of leaves.values()) leaf.tick.checked = false;
  showTicked();
}

function showTicked() {
  const ticked = tickedPages().length;
  byId("ticked").textContent = ticked ? `For ${count(ticked, "ticked page")}:` : "Tick some pages, with Shift for a run, and name their scribe.";
}

function tick(event, key) {
  if (event.shiftKey && lastTicked) {
    const keys = [...leaves.keys()];
    const [first, last] = [keys.indexOf(lastTicked), keys.indexOf(key)].sort((one, other) => one - other);
    for (const each of keys.slice(first, last + 1)) leaves.get(each).tick.checked = event.target.checked;
  }
  lastTicked = key;
  showTicked();
}

const inView = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    const { key } = target.dataset;
    const { picture } = leaves.get(key);
    if (isIntersecting && !picture.src) picture.src = address("thumbnail", { page: key });
    if (isIntersecting) awaitingMarks.add(key);
    else awaitingMarks.delete(key);
  }
}, { root: byId("gallery"), rootMargin: "200px" });

async function askForMarks() {
  const marks = awaitingMarks.size ? await post("marks", [...awaitingMarks]).catch(() => ({})) : {};
  for (const [key, mark] of Object.entries(marks)) {
    if (!mark) continue;
    Object.assign(leaves.get(key).mark, { className: `mark ${mark.kind}`, textContent: mark.text, title: mark.why });
    awaitingMarks.delete(key);
  }
  setTimeout(askForMarks, MILLISECONDS_BETWEEN_ASKING);
}

export function showGallery(pages) {
  for (const { key, name } of pages) {
    const leaf = {
      picture: element("img", { alt: "" }),
      tick: element("input", { type: "checkbox", ariaLabel: `Tick ${name}`, onclick: (event) => tick(event, key) }),
      mark: element("span", { className: "mark" }),
      scribe: element("bdi", { className: "scribe" }),
    };
    const link = element("a", { href: linkTo(key), ariaLabel: `Open ${name}` }, leaf.picture);
    const nameLink = element("a", { href: linkTo(key), tabIndex: -1 }, element("bdi", {}, name));
    const caption = element("div", { className: "name", title: name }, leaf.tick, nameLink, leaf.scribe);
    const card = element("div", { className: "leaf" }, link, leaf.mark, caption);
    card.dataset.key = key;
    leaves.set(key, leaf);
    byId("gallery").append(card);
    inView.observe(card);
  }
  showTicked();
  askForMarks();
}

export function showScribes(attributions) {
  const byPage = Map.groupBy(attributions, (each) => each.page);
  for (const [key, leaf] of leaves) leaf.scribe.textContent = [...new Set(byPage.get(key)?.map((each) => each.scribe))].join(", ");
}
