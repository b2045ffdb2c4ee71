// Search, filters, Copy and Download for fz-report's page, which is complete without them.
// The address holds all the state, as in #BUG or #?q=words&verdict=crash&verdict=hang&order=newest.

const KINDS = ["verdict", "range", "code", "replay", "review"];

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T[]}
 */
function all(selector, type, root = document) {
  return [...root.querySelectorAll(selector)].flatMap((node) => (node instanceof type ? node : []));
}

const bugs = all(".bug", HTMLDetailsElement);
const lists = all(".list", HTMLElement).map((section) => ({
  section,
  members: all(".bug", HTMLDetailsElement, section),
}));
const [controls] = all("#controls", HTMLFormElement);
const [search] = all("#controls input", HTMLInputElement);
const [order] = all("#controls select", HTMLSelectElement);
const [nothing] = all("#nothing", HTMLElement);
/** @type {Map<Element, string>} */
const texts = new Map();
let shownOrder = "";

/** @param {HTMLElement} bug */
function textOf(bug) {
  if (!texts.has(bug)) {
    const parts = all(".title, .badges, .parts > pre, .parts > p, .duplicates", HTMLElement, bug);
    texts.set(bug, parts.map((part) => part.textContent).join("\n").toLowerCase());
  }
  return texts.get(bug) ?? "";
}

function readState() {
  return new URLSearchParams(location.hash.replace(/^[^?]*/, ""));
}

/**
 * A bug must hold every word, and have one of the chosen values of each kind.
 * @param {URLSearchParams} state
 * @returns {(bug: HTMLElement) => boolean}
 */
function matcher(state) {
  const words = (state.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const kinds = KINDS.filter((kind) => state.has(kind));

  return (bug) =>
    kinds.every((kind) => state.getAll(kind).includes(bug.dataset[kind] ?? "")) &&
    words.every((word) => textOf(bug).includes(word));
}

/** Makes the page agree with the address. */
function render() {
  const state = readState();
  const matches = matcher(state);

  if (search.value !== (state.get("q") ?? "")) search.value = state.get("q") ?? "";
  order.value = state.get("order") === "newest" ? "newest" : "";
  for (const button of all("#filters button", HTMLButtonElement))
    button.ariaPressed = String(state.getAll(button.name).includes(button.value));
  for (const { section, members } of lists) {
    const shown = members.filter((bug) => !(bug.hidden = !matches(bug))).length;
    const counts = shown < members.length ? [shown, members.length] : [shown];

    all("output", HTMLOutputElement, section)[0].value = counts.map((n) => n.toLocaleString("en")).join(" of ");
    if (order.value === shownOrder) continue;
    const newest = [...members].sort((a, b) => Number(b.dataset.found) - Number(a.dataset.found));
    section.lastElementChild?.append(...(order.value ? newest : members));
  }
  shownOrder = order.value;
  nothing.hidden = bugs.some((bug) => !bug.hidden);
}

/**
 * @param {URLSearchParams} state
 * @param {boolean} [replace] so that Back does not step through each letter of a search
 */
function go(state, replace = false) {
  for (const [key, value] of [...state]) if (!value) state.delete(key);
  history[replace ? "replaceState" : "pushState"](null, "", `#?${state}`);
  render();
}

/** A link to a bug has no filters, so the bug shows, and Back brings them again. */
function follow() {
  const bug = bugs.find(({ id }) => location.hash === `#${id}`);

  render();
  if (!bug) return;
  bug.open = true;
  bug.scrollIntoView();
}

/**
 * @param {string} label
 * @param {(button: HTMLButtonElement) => unknown} action
 */
function makeButton(label, action) {
  const button = document.createElement("button");

  button.type = "button";
  button.textContent = button.value = label;
  button.addEventListener("click", () => action(button));
  return button;
}

/** @param {HTMLButtonElement} button */
function toggleFilter({ name, value }) {
  const state = readState();
  const chosen = new Set(state.getAll(name));

  if (!chosen.delete(value)) chosen.add(value);
  state.delete(name);
  for (const each of chosen) state.append(name, each);
  go(state);
}

/** A button for each value that tells some bugs from the others. */
function addFilters() {
  for (const kind of KINDS) {
    const values = new Set(bugs.map((bug) => bug.dataset[kind]));
    const group = document.createElement("span");

    if (values.size < 2) continue;
    for (const value of values)
      if (value) group.append(Object.assign(makeButton(value, toggleFilter), { name: kind }));
    document.getElementById("filters")?.append(group);
  }
}

/** @param {HTMLPreElement} block */
function bytesOf(block) {
  const { bytes } = block.dataset;

  if (bytes === undefined) return new TextEncoder().encode(block.textContent ?? "");
  return Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0));
}

/** @param {string} text */
async function toClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Browsers withhold that from pages served over plain HTTP.
    const give = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", give, { once: true });
    return document.execCommand("copy");
  }
}

/**
 * @param {HTMLPreElement} block
 * @param {HTMLButtonElement} button
 */
async function copy(block, button) {
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytesOf(block));
    button.textContent = (await toClipboard(text)) ? "Copied" : "Not allowed";
  } catch {
    button.textContent = "Not text: use Download";
  }
  setTimeout(() => (button.textContent = button.value), 2000);
}

/** @param {HTMLPreElement} block */
function download(block) {
  const link = document.createElement("a");

  link.href = URL.createObjectURL(new Blob([bytesOf(block)], { type: "application/octet-stream" }));
  link.download = block.dataset.file ?? "";
  link.click();
}

/** @param {HTMLDetailsElement} bug */
function addButtons(bug) {
  if (!bug.open || bug.querySelector("button")) return;
  for (const block of all("pre[data-copy], pre[data-file]", HTMLPreElement, bug)) {
    block.previousElementSibling?.append(makeButton("Copy", (button) => copy(block, button)));
    if (block.dataset.file) block.previousElementSibling?.append(makeButton("Download", () => download(block)));
  }
}

/**
 * @param {string} key
 * @param {string} value
 */
function set(key, value) {
  const state = readState();
  const typing = key === "q" && state.has(key);

  state.set(key, value);
  go(state, typing);
}

if (bugs.length) {
  for (const bug of bugs) {
    addButtons(bug);
    bug.addEventListener("toggle", () => addButtons(bug));
  }
  addFilters();
  controls.hidden = bugs.length < 2;
  controls.addEventListener("submit", (event) => event.preventDefault());
  search.addEventListener("input", () => set("q", search.value));
  order.addEventListener("change", () => set("order", order.value));
  nothing.querySelector("button")?.addEventListener("click", () => go(new URLSearchParams({ order: order.value })));
  addEventListener("hashchange", follow);
  follow();
}
