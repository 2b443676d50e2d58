// Rewording the text box, sentence by sentence.

import { post } from "./api.js";
import { byId, copy, element, say, settings } from "./dom.js";
import { Sentence } from "./sentence.js";
import { marked } from "./words.js";

const AT_ONCE = 8; // a long text fills in from the top
const [form, status] = [byId("text-form"), byId("text-status")];
let shown = { text: null, sentences: [], gaps: [""] };
let splitting = new AbortController();

form.onsubmit = (event) => {
  event.preventDefault();
  reword();
};
form.onchange = (event) => {
  if (event.target.id !== "text" && shown.sentences.length) form.requestSubmit();
};
byId("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
};
byId("copy-paragraph").onclick = (event) => copy(byId("paragraph-text").textContent, event.target);

async function reword() {
  splitting.abort();
  const { signal } = (splitting = new AbortController());
  const text = byId("text").value;
  say(status, "Rewording…");
  try {
    if (text !== shown.text) layOut(text, await (await post("sentences", { text }, signal)).json());
    const { sentences } = shown;
    if (!sentences.length) say(status, "There is no sentence to reword.", true);
    for (const sentence of sentences) sentence.card.ariaBusy = "true";
    for (let start = 0; start < sentences.length; start += AT_ONCE) {
      await fill(sentences.slice(start, start + AT_ONCE), signal);
    }
  } catch (error) {
    fail(shown.sentences, error);
  }
}

// Old alternatives may not honour a new lock or setting, so they go.
function fail(sentences, error) {
  if (error.name === "AbortError") return;
  for (const sentence of sentences.filter(({ card }) => card.ariaBusy === "true")) {
    sentence.show({ paraphrases: [] });
    sentence.card.ariaBusy = "false";
  }
  showParagraph();
  say(status, error.message, true);
}

function layOut(text, { sentences, gaps }) {
  const onPick = sentences.length > 1 ? showParagraph : null;
  shown = { text, gaps, sentences: sentences.map((own, place) => new Sentence(own, place + 1, { onLock, onPick })) };
  byId("sentences").replaceChildren(...shown.sentences.map((sentence) => sentence.card));
  showParagraph();
}

function onLock(sentence) {
  sentence.locking?.abort();
  sentence.locking = new AbortController();
  say(status, "Rewording…");
  const signal = AbortSignal.any([sentence.locking.signal, splitting.signal]);
  fill([sentence], signal).catch((error) => fail([sentence], error));
}

async function fill(sentences, signal) {
  const body = { texts: sentences.map((sentence) => sentence.request), ...settings() };
  for (const sentence of sentences) {
    sentence.asked = body;
    sentence.card.ariaBusy = "true";
  }
  const { results } = await (await post("paraphrase", body, signal)).json();
  sentences.forEach((sentence, place) => {
    if (sentence.asked !== body) return; // a word was locked meanwhile
    sentence.show(results[place]);
    sentence.card.ariaBusy = "false";
  });
  showParagraph();
  if (shown.sentences.every((sentence) => sentence.card.ariaBusy === "false")) {
    say(status, "Changed words are shaded. Click a word of your sentence to lock it.");
  }
}

function showParagraph() {
  const { sentences, gaps } = shown;
  byId("paragraph").hidden = sentences.length < 2;
  const parts = sentences.map(({ picked, text }, place) => element("span", {}, ...marked(picked, text), gaps[place + 1]));
  byId("paragraph-text").replaceChildren(gaps[0], ...parts);
}
