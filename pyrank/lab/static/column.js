// One model: its controls, and its top ten.
import { make, styled, whole } from "./common.js";

export class Column {
  constructor(place, models, label, onChange) {
    Object.assign(this, { place, models, onChange });
    this.picker = make("select", { ariaLabel: `Model ${place + 1}` });
    for (const model of models) this.picker.add(new Option(model.label));
    this.picker.value = label;
    const restart = () => {
      this.reset();
      onChange();
    };
    this.picker.onchange = restart;
    this.resetButton = make("button", { className: "plain", onclick: restart }, "Reset");
    this.measure = styled("span", "measure");
    this.controls = styled("div", "controls");
    this.summary = styled("div", "summary");
    this.list = styled("ol", "hits");
    const head = styled("div", "head", this.picker, this.resetButton, this.measure);
    const parts = [head, this.controls, this.summary, this.list];
    this.element = styled("section", `column model-${place}`, parts);
    this.reset();
  }

  get choice() {
    return { model: this.picker.value, parameters: { ...this.settings } };
  }

  reset() {
    this.settings = {};
    this.resetButton.hidden = true;
    const { controls } = this.models[this.picker.selectedIndex];
    const none = styled("p", "hint", "This model has no numbers to adjust.");
    this.controls.replaceChildren(...(controls.length ? controls.map(this.control, this) : [none]));
  }

  control({ name, value, span, choices, whole: isWhole }) {
    const shown = make("output", {}, choices ? "" : String(value));
    const input = choices
      ? make("select", {}, choices.map((choice, place) => new Option(choice, place)))
      : make("input", { type: "range", min: span[0], max: span[1], step: isWhole ? 1 : "any" });
    Object.assign(input, { value, ariaLabel: name });
    input.oninput = () => {
      this.settings[name] = choices ? Number(input.value) : rounded(Number(input.value), span);
      if (!choices) shown.textContent = this.settings[name];
      this.resetButton.hidden = false;
      this.onChange();
    };
    return make("label", {}, make("span", { title: name }, name), input, shown);
  }

  show({ hits, matches, ndcg, spec }, firstName, query, open) {
    const measure = ndcg === null ? [] : ["nDCG@10 ", make("b", {}, ndcg.toFixed(3))];
    this.measure.replaceChildren(...measure);
    const against = this.place ? ` · ▲▼ against ${firstName}` : "";
    const count = `${whole(matches)} ${matches === 1 ? "match" : "matches"}${against}`;
    this.summary.replaceChildren(
      make("span", {}, query.trim() ? count : "Type a query above."),
      make("code", { title: `--model ${spec}` }, spec),
    );
    const before = new Map([...this.list.children].map((item) => [item.docId, item.offsetTop]));
    this.list.replaceChildren(...hits.map((hit, place) => this.item(hit, place + 1, open)));
    if (matchMedia("(prefers-reduced-motion)").matches) return;
    for (const item of this.list.children) {
      const shift = before.get(item.docId) - item.offsetTop;
      if (shift) item.animate({ transform: [`translateY(${shift}px)`, "none"] }, 220);
    }
  }

  item(hit, rank, open) {
    const title = hit.title.length ? highlighted(hit.title) : hit.id;
    const button = make(
      "button",
      { onclick: () => open(hit.id, this.place), title: `${hit.id}: open its score` },
      styled("span", "rank", String(rank), this.place > 0 && movement(rank, hit.first_rank)),
      styled("span", "title", title),
      styled("span", "score", hit.grade > 0 && grade(hit.grade), hit.score.toFixed(3)),
      styled("span", "snippet", highlighted(hit.snippet)),
    );
    const item = make("li", { docId: hit.id, className: hit.grade > 0 ? "relevant" : "" }, button);
    item.onmouseenter = item.onmouseleave = ({ type }) => {
      for (const other of document.querySelectorAll(".hits li")) {
        other.classList.toggle("twin", type === "mouseenter" && other.docId === hit.id);
      }
    };
    return item;
  }
}

function rounded(value, [low, high]) {
  const decimals = Math.max(0, 2 - Math.floor(Math.log10(high - low || 1)));
  return Math.min(high, Math.max(low, Number(value.toFixed(decimals))));
}

const highlighted = (pieces) => pieces.map(([text, hit]) => (hit ? make("mark", {}, text) : text));
const grade = (value) => make("b", { title: `Judged relevant, with grade ${value}` }, "✓ ");

function movement(rank, firstRank) {
  if (firstRank === null) return styled("small", "up", "new");
  if (firstRank === rank) return styled("small", "same", "=");
  const [name, sign] = firstRank > rank ? ["up", "▲"] : ["down", "▼"];
  return styled("small", name, `${sign}${Math.abs(firstRank - rank)}`);
}
