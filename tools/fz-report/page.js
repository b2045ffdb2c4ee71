// Search, filters and copy buttons for fz-report's page, which is complete without them.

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

const bugs = all(".bug", HTMLDetailsElement).map((element) => ({
  element,
  text: all(".title, .badges, pre, .parts > p, .duplicates", HTMLElement, element)
    .map((part) => part.textContent)
    .join("\n")
    .toLowerCase(),
  badges: all("[data-badge]", HTMLElement, element).map((badge) => badge.dataset.badge ?? ""),
}));
const [search] = all("#controls input", HTMLInputElement);
const [count] = all("#controls output", HTMLOutputElement);

/** Shows the bugs that hold every word of the search and carry every chosen badge. */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  const chosen = all("#filters [aria-pressed=true]", HTMLButtonElement).map(({ value }) => value);
  let shown = 0;

  for (const { element, text, badges } of bugs) {
    element.hidden =
      !words.every((word) => text.includes(word)) || !chosen.every((name) => badges.includes(name));
    shown += Number(!element.hidden);
  }
  count.value =
    shown < bugs.length ? `${shown.toLocaleString("en")} of ${bugs.length.toLocaleString("en")}` : "";
}

/**
 * @param {string} label
 * @param {(button: HTMLButtonElement) => unknown} action
 */
function makeButton(label, action) {
  const button = document.createElement("button");

  button.textContent = button.value = label;
  button.addEventListener("click", () => action(button));
  return button;
}

/** A button for each badge that tells some bugs from the others. */
function addFilters() {
  for (const name of new Set(bugs.flatMap(({ badges }) => badges))) {
    if (name.startsWith("found ") || bugs.every(({ badges }) => badges.includes(name))) continue;
    const button = makeButton(name, () => {
      button.ariaPressed = String(button.ariaPressed !== "true");
      filter();
    });
    button.ariaPressed = "false";
    document.getElementById("filters")?.append(button);
  }
}

/**
 * @param {HTMLPreElement} command
 * @param {HTMLButtonElement} button
 */
async function copy(command, button) {
  try {
    await navigator.clipboard.writeText(command.textContent ?? "");
    button.textContent = "Copied";
  } catch {
    // Browsers withhold the clipboard from pages served over plain HTTP.
    getSelection()?.selectAllChildren(command);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = button.value), 1500);
}

/** Opens the bug that the address names, even if a filter had hidden it. */
function reveal() {
  const bug = bugs.find(({ element }) => `#${element.id}` === location.hash)?.element;

  if (!bug) return;
  bug.hidden = false;
  bug.open = true;
  bug.scrollIntoView();
}

for (const command of all("pre.command", HTMLPreElement))
  command.previousElementSibling?.append(makeButton("Copy", (button) => copy(command, button)));
if (bugs.length > 1) {
  addFilters();
  search.addEventListener("input", filter);
  document.getElementById("controls")?.removeAttribute("hidden");
}
addEventListener("hashchange", reveal);
reveal();
