// The page's state: a query, perhaps a topic, and a model with its settings in each column.
import { showBreakdown } from "./breakdown.js";
import { Column } from "./column.js";
import { $, ask, make, row, showError, styled, whole } from "./common.js";
import { drawCurves } from "./curves.js";
import { showWalk } from "./stepper.js";

const TERMS_SHOWN = 30;
const setup = await ask("setup");
const topics = new Map(setup.topics);
const columns = [];
let isBusy = false;
let isStale = false;

const search = () => ({ query: $("query").value, syntax: $("syntax").checked });

// One request at a time, and then the latest state: a dragged slider never builds a queue.
async function refresh() {
  isStale = true;
  if (isBusy) return;
  document.body.ariaBusy = isBusy = true;
  while (isStale) {
    isStale = false;
    try {
      await showRankings();
      const stepped = columns[$("stepped").value];
      if (!$("stepper").hidden) showWalk(await ask("trace", { ...search(), ...stepped.choice }));
      showError(null);
    } catch (error) {
      showError(error);
    }
  }
  document.body.ariaBusy = isBusy = false;
}

async function showRankings() {
  const [asked, shown] = [search(), [...columns]];
  const choices = shown.map((column) => column.choice);
  const answer = await ask("rank", { ...asked, topic: $("topic").value, columns: choices });
  const names = choices.map((choice) => choice.model);
  const open = (id, n) => showBreakdown({ ...asked, ...choices[n], id }, n).catch(showError);
  shown.forEach((column, n) => column.show(answer.columns[n], names[0], asked.query, open));
  const more = answer.terms.length > TERMS_SHOWN ? "…" : "";
  $("terms").replaceChildren(...answer.terms.slice(0, TERMS_SHOWN).map(termChip), more);
  const stepped = Math.min($("stepped").value || 1, names.length - 1);
  $("stepped").replaceChildren(...names.map((name, place) => new Option(name, place)));
  $("stepped").value = stepped;
  drawCurves(answer, names);
  showRelevant(answer, names, open);
}

function termChip([term, documents]) {
  const chip = styled("span", documents ? "term" : "term unknown", term);
  chip.append(make("small", {}, whole(documents)));
  chip.title = `After analysis. It is in ${whole(documents)} documents.`;
  return chip;
}

function showRelevant({ relevant, relevant_count: count }, names, open) {
  $("judged").hidden = !$("topic").value;
  const some = count > relevant.length ? `the first ${relevant.length} of ${count}` : "each";
  $("judged-note").textContent = `Where the models rank ${some}. A dash is outside the top 1,000.`;
  const head = row("th", ["", ...names.map((name, n) => styled("span", `ink model-${n}`, name))]);
  const link = (id, rank, n) =>
    make("button", { className: "plain", onclick: () => open(id, n) }, String(rank ?? "–"));
  const rows = relevant.map(({ id, ranks }) =>
    row("td", [id, ...ranks.map((rank, n) => link(id, rank, n))]),
  );
  $("relevant").replaceChildren(head, ...rows);
}

function addColumn(label) {
  columns.push(new Column(columns.length, setup.models, label, refresh));
  layOut();
}

function layOut() {
  $("columns").replaceChildren(...columns.map((column) => column.element));
  $("third").textContent = columns.length < 3 ? "Add a third model" : "Show two models";
}

function showTab(name) {
  for (const tab of ["ranking", "stepper"]) {
    $(tab).hidden = tab !== name;
    $(`show-${tab}`).ariaPressed = tab === name;
  }
  refresh();
}

function chooseTopic() {
  $("query").value = topics.get($("topic").value) ?? $("query").value;
  $("syntax").checked = false;
  refresh();
}

$("subject").textContent = `${setup.name} · ${whole(setup.documents)} documents`;
$("topic").hidden = !topics.size;
$("topic").add(new Option("Choose a judged topic…", ""));
for (const [id, text] of topics) $("topic").add(new Option(text.slice(0, 90), id));
$("topic").onchange = chooseTopic;
$("query").oninput = $("syntax").onchange = $("stepped").onchange = refresh;
$("show-ranking").onclick = () => showTab("ranking");
$("show-stepper").onclick = () => showTab("stepper");
$("third").onclick = () => {
  const unused = setup.models.find(({ label }) => !columns.some((c) => c.choice.model === label));
  if (columns.length < 3) addColumn(unused.label);
  else columns.pop();
  layOut();
  refresh();
};
setup.opening.forEach(addColumn);
refresh();
