// One sentence's card: its words, which can be locked, and its alternatives.

import { copy, element } from "./dom.js";
import { marked, piecesOf } from "./words.js";

const SHORTFALLS = {
  empty: "It is blank.",
  not_english: "Only English is reworded.",
  nothing_to_reword: "It has no ordinary words to change.",
  too_long: "It is too long. Split it into shorter sentences.",
  too_few_passed: "No other wording passed the checks.",
};
const percent = (share) => `${Math.round(100 * share)}%`;

export class Sentence {
  // With `onPick`, it is one of several, and an alternative can be picked for it.
  constructor(text, number, { onLock, onPick }) {
    Object.assign(this, { text, number, onPick, picked: text, locked: new Set() });
    this.choices = element("div", { className: "choices", role: onPick ? "radiogroup" : "group" });
    this.choices.ariaLabel = `Alternatives for sentence ${number}`;
    this.card = element("section", { className: "card" }, this.#source(onLock), this.choices);
  }

  // Neighbouring locked words make one span, so that a phrase stays whole.
  get request() {
    const spans = [];
    let before = null;
    for (const piece of this.pieces) {
      if (this.locked.has(piece)) {
        if (before) before.end = piece.end;
        else spans.push((before = { start: piece.start, end: piece.end }));
      } else if (piece.text !== " ") before = null;
    }
    return { text: this.text, spans };
  }

  show({ paraphrases, shortfall }) {
    const texts = paraphrases.map((paraphrase) => paraphrase.text);
    if (!(this.hasPicked && [this.text, ...texts].includes(this.picked))) this.picked = texts[0] ?? this.text;
    const rows = paraphrases.map((paraphrase) => this.#row(paraphrase));
    if (this.onPick && rows.length) {
      rows.push(element("div", { className: "choice" }, this.#pickable(this.text, ["Leave it as it is"])));
    }
    if (shortfall) rows.push(element("p", { className: "hint" }, SHORTFALLS[shortfall]));
    this.choices.replaceChildren(...rows);
  }

  #row({ text, meaning, change, spans }) {
    const nodes = marked(text, this.text, spans);
    const button = element("button", { type: "button", ariaLabel: `Copy: ${text}` }, "Copy");
    button.onclick = () => copy(text, button);
    return element(
      "div",
      { className: "choice" },
      this.onPick ? this.#pickable(text, nodes) : element("span", { className: "wording" }, ...nodes),
      element("span", { className: "scores" }, `meaning ${percent(meaning)} · change ${percent(change)}`),
      button,
    );
  }

  #pickable(text, nodes) {
    const radio = element("input", { type: "radio", name: `sentence-${this.number}` });
    radio.checked = text === this.picked;
    radio.onchange = () => {
      Object.assign(this, { picked: text, hasPicked: true });
      this.onPick();
    };
    return element("label", {}, radio, element("span", { className: "wording" }, ...nodes));
  }

  // The words are one tab stop, and the arrow keys move between them.
  #source(onLock) {
    this.pieces = piecesOf(this.text);
    const words = [];
    const nodes = this.pieces.map((piece) => {
      if (!piece.isWord) return piece.text;
      const properties = { type: "button", className: "word", ariaPressed: "false" };
      const word = element("button", { ...properties, tabIndex: words.length ? -1 : 0 }, piece.text);
      word.onfocus = () => words.forEach((other) => (other.tabIndex = other === word ? 0 : -1));
      word.onclick = () => {
        if (!this.locked.delete(piece)) this.locked.add(piece);
        word.ariaPressed = String(this.locked.has(piece));
        onLock(this);
      };
      words.push(word);
      return word;
    });
    const source = element("p", { className: "source", role: "toolbar" }, ...nodes);
    source.ariaLabel = `Words to lock in sentence ${this.number}`;
    source.onkeydown = (event) => {
      const here = words.indexOf(event.target);
      const next = { ArrowLeft: here - 1, ArrowRight: here + 1, Home: 0, End: words.length - 1 }[event.key];
      if (next === undefined) return;
      event.preventDefault();
      words[next]?.focus();
    };
    return source;
  }
}
