// Growing a training set: upload it, untick additions, download the file.

import { jsonLines, post } from "./api.js";
import { byId, counted, element, say, sayError, settings } from "./dom.js";
import { marked } from "./words.js";

const [form, status, progress] = [byId("file-form"), byId("dataset-status"), byId("progress")];
let review = null; // the uploaded file, and a tick box for each addition
let growing = null;

form.onsubmit = (event) => {
  event.preventDefault();
  grow();
};
byId("file").onchange = () => byId("file").files.length && form.requestSubmit();
byId("stop").onclick = () => {
  growing.abort();
  say(status, "Stopped.");
};
byId("proposals").onchange = showTally;
byId("download").onclick = () => download().catch((error) => sayError(status, error));

document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  const { files } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  byId("dataset").scrollIntoView();
  if (files.length > 1) return say(status, "Drop one file at a time.", true);
  if (growing) return say(status, "A file is still growing. Stop it, or let it end.", true);
  byId("file").files = files;
  form.requestSubmit();
};

async function grow() {
  if (growing || !byId("count").reportValidity()) return;
  growing = new AbortController();
  progress.removeAttribute("value");
  showGrowing(true);
  say(status, "Reading…");
  try {
    const file = await uploadOf(byId("file").files[0]);
    for await (const line of jsonLines(await post("augment/proposals", { file, ...settings() }, growing.signal))) {
      if (line.detail) throw new Error(line.detail);
      if (line.sources) return showProposals(file, line);
      if (line.done) Object.assign(progress, { max: line.total, value: line.done });
      say(status, `Rewording: ${line.done} of ${counted(line.total, "example")} done.`);
    }
    throw new Error("The server stopped before the end. Grow the file again.");
  } catch (error) {
    sayError(status, error);
    form.querySelector("details").open ||= error.message.includes(" field");
  } finally {
    growing = null;
    showGrowing(false);
  }
}

function showGrowing(isGrowing) {
  const hasFocus = form.contains(document.activeElement);
  byId("stop").hidden = progress.hidden = !isGrowing;
  byId("file").disabled = byId("grow").disabled = isGrowing;
  if (hasFocus) byId(isGrowing ? "stop" : "file").focus();
}

function uploadOf(chosen) {
  const reading = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: chosen.name, content: reader.result.split("base64,")[1] ?? "", ...reading });
    reader.onerror = () => reject(new Error(`Cannot read ${chosen.name}. Choose it again; for a folder, use \`otherwords augment\`.`));
    reader.readAsDataURL(chosen);
  });
}

function showProposals(file, { summary, sources, notes }) {
  review = { file, boxes: new Map() };
  const list = document.createDocumentFragment();
  for (const [intent, own] of Map.groupBy(sources, (source) => source.intent)) {
    if (intent !== null) list.append(element("h3", {}, intent));
    for (const proposal of own) list.append(groupOf(proposal));
  }
  byId("proposals").replaceChildren(list);
  byId("review").hidden = false;
  const found = `${file.name}: ${counted(summary.read, "example")} read, ${summary.added.toLocaleString("en")} new.`;
  say(status, [`${found} Untick what you dislike.`, ...notes].join("\n"));
  showTally();
}

function groupOf({ source, additions }) {
  const group = element("fieldset", {}, element("legend", {}, ...marked(source.text, source.text, source.spans)));
  for (const addition of additions) {
    const box = element("input", { type: "checkbox", checked: true });
    const wording = element("span", {}, ...marked(addition.wording.text, source.text, addition.wording.spans));
    review.boxes.set(box, addition);
    group.append(element("label", { className: "addition" }, box, wording));
  }
  if (!additions.length) group.append(element("p", { className: "hint addition" }, "No paraphrase passed the checks."));
  return group;
}

function ticked() {
  return [...review.boxes].filter(([box]) => box.checked).map(([, addition]) => addition);
}

function showTally() {
  byId("tally").textContent = `${ticked().length.toLocaleString("en")} of ${counted(review.boxes.size, "addition")} to ${review.file.name} ticked`;
}

async function download() {
  const { file } = review;
  const href = URL.createObjectURL(await (await post("augment/file", { file, additions: ticked() })).blob());
  element("a", { href, download: file.name.replace(/(\.[^.]+)?(\.gz)?$/, "-augmented$&") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
