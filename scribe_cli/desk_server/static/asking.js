// Putting a question, following it, and showing its answer.

import { byId, element, offer, onSubmit } from "./dom.js";
import { linkTo } from "./gallery.js";
import { announce, onPageChange, page } from "./page.js";
import { get, post, showTrouble } from "./server.js";

const MILLISECONDS_BETWEEN_ASKING = 200;
const ZONES = { main: "the page's main text", interlinear: "all between the lines", margin: "all in the margin" };

let answered = null;
let wasOnPage = null;
let knownPassages = [];

function showFields() {
  const question = byId("question").value;
  for (const field of document.querySelectorAll("[data-for]")) field.hidden = !field.dataset.for.split(" ").includes(question);
  byId("go").textContent = question === "enroll" ? "Enrol" : "Ask";
}

// The main text cannot be weighed against itself, so that question starts on a passage, if there is one.
function askAboutAPart() {
  const passage = [...byId("about").options].find((option) => option.value.startsWith('["passage"'));
  if (byId("question").value === "against-rest" && byId("about").selectedIndex === 0 && passage) passage.selected = true;
}

async function offerScribes() {
  const hands = byId("hands").value;
  const scribes = hands ? await get("scribes", { hands }).catch((error) => showTrouble(error.message)) : [];
  if (hands === byId("hands").value) offer(byId("claim"), (scribes ?? []).map((name) => [name, name]));
}

export function showReferences({ hands, indexes }) {
  offer(byId("hands"), hands.length ? hands.map((name) => [name, name]) : [["", "none yet"]]);
  offer(byId("index"), [["", "this folder's pages"], ...indexes.map((name) => [name, name])]);
  offerScribes();
}

// Runs a task to its end, and gives its number and its last state.
async function run(asking) {
  byId("go").disabled = true;
  try {
    const number = await post("tasks", asking);
    byId("cancel").onclick = () => post(`tasks/${number}`, {}).catch(() => {});
    for (;;) {
      const state = await get(`tasks/${number}`);
      if (state.answer || state.error) return { number, ...state };
      byId("doing").textContent = state.total > 1 ? `${state.doing}: ${state.done ?? 0} of ${state.total}` : `${state.doing}…`;
      if (state.total > 1) byId("progress").value = (state.done ?? 0) / state.total;
      else byId("progress").removeAttribute("value");
      byId("running").hidden = false;
      await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_BETWEEN_ASKING));
    }
  } catch (error) {
    return { error: error.message };
  } finally {
    byId("running").hidden = true;
    byId("go").disabled = false;
  }
}

function reportButton(ofTask, form, title) {
  const print = async () => {
    if (byId("go").disabled) return;
    const { number, answer, error } = await run({ command: "report", of_task: ofTask, form });
    if (error) return showTrouble(error);
    if (answer.figures.length) showTrouble(answer.figures.join(" "));
    element("a", { href: `tasks/${number}/report`, download: `${title} report.${form}` }).click();
  };
  return element("button", { onclick: print }, `Report as ${form.toUpperCase()}`);
}

function answerParts({ number, answer, command }, hasReport, title) {
  const paragraph = (text, className = "") => element("p", { className }, text);
  const list = (items) => element("ul", {}, ...items.map((item) => element("li", {}, ...[item].flat())));
  const row = (cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, element("bdi", {}, cell))));
  const match = ({ key, name, verdict, weight }) => [key ? element("a", { href: linkTo(key) }, name) : name, `: ${verdict} (${weight})`];
  return [
    paragraph(answer.lead, "lead"),
    list([...answer.reasons, ...(answer.matches ?? []).map(match)]),
    paragraph(answer.limit ?? ""),
    element("table", {}, ...(answer.table ?? []).map(row)),
    ...answer.figures.map((text) => paragraph(text, "quiet")),
    ...(answer.leanings ? [paragraph("On the page, a solid blue underline leans to yes, a broken red one to no, and a thin one neither way.", "quiet")] : []),
    ...(hasReport ? [element("div", { className: "row" }, ...["pdf", "html"].map((form) => reportButton(number, form, title)))] : []),
    paragraph("In a terminal in this folder, this gives the same:", "quiet"),
    element("code", {}, command),
  ];
}

async function ask() {
  const command = byId("question").value;
  const [kind, name] = JSON.parse(byId("about").value || "[]");
  const asking = { command, page: page.key ?? "", ...(kind && { [kind]: name }) };
  for (const id of ["hands", "claim", "index", "setting", "profile"]) asking[id] = byId(id).value;
  if (command === "against-rest" && asking.zone === "main") {
    return byId("answer").replaceChildren(element("p", {}, "This question is about a part of the page. Gather some words into a passage, and pick it under About."));
  }
  const asked = { key: page.key, version: page.cuts?.version, title: byId("title").textContent, command };
  byId("answer").replaceChildren();
  const outcome = await run(asking);
  if (outcome.error) return byId("answer").replaceChildren(element("p", {}, outcome.error));

  const subject = element("p", { className: "quiet" }, command === "enroll" ? "" : `${asked.title}, ${ZONES[asking.zone] ?? name}`);
  byId("answer").replaceChildren(subject, ...answerParts(outcome, command !== "enroll", asked.title));
  answered = { ...asked, subject, about: subject.textContent };
  if (asked.key === page.key && asked.version === page.cuts?.version) page.leanings = outcome.answer.leanings ?? null;
  announce();
  byId("answer").scrollIntoView({ block: "nearest" });
  if (command === "enroll") {
    showReferences(await get("references"));
    byId("hands").value = [...byId("hands").options].find((option) => option.value === outcome.answer.profile)?.value ?? byId("hands").value;
    offerScribes();
  }
}

onSubmit("ask", ask);
byId("question").onchange = () => {
  showFields();
  askAboutAPart();
};
byId("hands").onchange = offerScribes;

onPageChange(() => {
  const isOnPage = Boolean(page.key);
  for (const option of byId("question").options) option.disabled = !isOnPage && option.value !== "enroll";
  if (isOnPage !== wasOnPage) byId("question").value = !isOnPage ? "enroll" : byId("hands").value ? "verify" : "against-rest";
  wasOnPage = isOnPage;
  showFields();

  const passages = page.cuts?.passages ?? [];
  const zones = Object.entries(ZONES).filter(([zone]) => zone === "main" || page.cuts?.lines.some((line) => line.zone === zone));
  const choice = (kind, name, text) => [JSON.stringify([kind, name]), text];
  offer(byId("about"), [...zones.map(([zone, text]) => choice("zone", zone, text)), ...passages.map((name) => choice("passage", name, name))]);
  // A passage that was gathered just now is what will be asked about.
  const gathered = page.cuts?.canUndo && passages.find((name) => !knownPassages.includes(name));
  if (gathered) byId("about").value = choice("passage", gathered)[0];
  knownPassages = passages;
  askAboutAPart();

  if (answered?.key === page.key && answered.command !== "enroll" && page.cuts) {
    answered.subject.textContent = answered.about + (answered.version === page.cuts.version ? "" : ", as it was before your last change. Ask again.");
  }
});
