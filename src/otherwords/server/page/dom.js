// Users' text reaches the page only as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(place, message, isError = false) {
  place.textContent = message;
  place.classList.toggle("error", isError);
}

export function sayError(place, error) {
  if (error.name !== "AbortError") say(place, error.message, true);
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export function settings() {
  return { n: Number(byId("count").value), change: byId("text-form").elements.change.value };
}

export async function copy(text, button) {
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Beyond loopback, a page without TLS has no clipboard API.
    const field = document.body.appendChild(element("textarea", { value: text }));
    field.select();
    isCopied = document.execCommand("copy");
    field.remove();
    button.focus();
  }
  button.dataset.label ??= button.textContent;
  button.textContent = isCopied ? "Copied" : "Not copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}
