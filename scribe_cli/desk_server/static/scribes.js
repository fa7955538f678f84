// Giving pages and passages a scribe, which the server saves as a list of references.

import { showReferences } from "./asking.js";
import { byId, count, offer, onSubmit } from "./dom.js";
import { showScribes, tickedPages, untick } from "./gallery.js";
import { onPageChange, page } from "./page.js";
import { clearTrouble, post, showTrouble } from "./server.js";

let attributions = [];

export function takeReferences(references) {
  ({ attributions } = references);
  const byScribe = Map.groupBy(attributions, (each) => each.scribe);
  const tally = [...byScribe].map(([scribe, given]) => `\u2068${scribe}\u2069: ${count(given.length, "reference")}`).join("; ");
  byId("references").textContent = references.problem ?? (tally && `Saved in desk-hands.csv. ${tally}. An empty name takes one off.`);
  byId("scribe-names").replaceChildren(...[...byScribe.keys()].map((scribe) => new Option(scribe)));
  showScribes(attributions);
  showReferences(references);
  showScribe();
}

function showScribe() {
  const isMeant = (each) => each.page === page.key && each.passage === byId("scribe-of").value;
  byId("scribe").value = attributions.find(isMeant)?.scribe ?? "";
}

async function save() {
  const [pages, passage] = page.key ? [[page.key], byId("scribe-of").value] : [tickedPages(), ""];
  if (!pages.length) return showTrouble("Tick the pages that this scribe wrote first.");
  try {
    takeReferences(await post("references", { pages, passage, scribe: byId("scribe").value }));
    clearTrouble();
    untick();
  } catch (error) {
    showTrouble(`That scribe was not saved. ${error.message}`);
  }
}

onSubmit("attribute", save);
byId("scribe-of").onchange = showScribe;
onPageChange(() => {
  // A passage that is gone is still offered while it has a scribe, so that it can be taken off the list.
  const listed = attributions.filter((each) => each.page === page.key && each.passage).map((each) => each.passage);
  const passages = new Set([...(page.cuts?.passages ?? []), ...listed]);
  offer(byId("scribe-of"), [["", "the page's main text"], ...[...passages].map((name) => [name, name])]);
  if (document.activeElement !== byId("scribe")) showScribe();
});
