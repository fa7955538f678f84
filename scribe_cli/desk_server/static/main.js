// Starts the desk, and shows the folder or the page that the address names after its #.

import "./correcting.js";
import { byId, count, isTyping } from "./dom.js";
import { linkTo, showGallery } from "./gallery.js";
import { openPage } from "./page.js";
import { takeReferences } from "./scribes.js";
import { get, showTrouble } from "./server.js";
import { showImage } from "./table.js";

function showWhatIsNamed({ name, pages }) {
  const place = pages.findIndex(({ key }) => linkTo(key) === location.hash);
  const shown = pages[place];
  document.body.classList.toggle("page", Boolean(shown));
  byId("title").textContent = shown?.name ?? `${name}: ${count(pages.length, "page")}`;
  document.title = `${shown?.name ?? name} – scribe desk`;
  for (const [id, neighbour] of [["previous", pages[place - 1]], ["next", pages[place + 1]]]) {
    Object.assign(byId(id), { disabled: !neighbour, onclick: () => (location.hash = linkTo(neighbour.key)) });
  }
  openPage(shown?.key ?? null);
  if (shown) showImage(shown.key);
}

byId("show-keys").onclick = () => byId("keys").showModal();
addEventListener("keydown", (event) => event.key === "?" && !isTyping(event) && byId("show-keys").click());

try {
  const folder = await get("folder");
  showGallery(folder.pages);
  takeReferences(folder);
  addEventListener("hashchange", () => showWhatIsNamed(folder));
  showWhatIsNamed(folder);
} catch (error) {
  showTrouble(error.message, () => location.reload());
}
