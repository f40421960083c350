// Sorting and searching for the list of signatures. The page is whole without them.
"use strict";

/**
 * @typedef {object} Entry
 * @property {HTMLElement} element
 * @property {string} text what a search looks in, in lower case
 * @property {number} rank
 * @property {number} count
 * @property {string} name
 * @property {string} trend
 */

/** @type {Record<string, (a: Entry, b: Entry) => number>} */
const orders = {
  rank: (a, b) => a.rank - b.rank,
  count: (a, b) => b.count - a.count,
  name: (a, b) => a.name.localeCompare(b.name),
  trend: (a, b) => a.trend.localeCompare(b.trend),
};

/**
 * @param {Element} element a row, or the details that hold one
 * @param {number} rank
 * @returns {Entry}
 */
function entryOf(element, rank) {
  const row = element.querySelector(".row") ?? element;
  const texts = [...row.children, ...element.querySelectorAll(".findable")].map((cell) => cell.textContent ?? "");
  const [, , name = "", count = "", , trend = ""] = texts;
  return {
    element: /** @type {HTMLElement} */ (element),
    text: texts.join("\n").toLowerCase(),
    rank,
    count: Number(count.replaceAll(",", "")),
    name,
    trend,
  };
}

/**
 * @param {HTMLElement} list
 * @param {Entry[]} entries
 */
function enableSorting(list, entries) {
  const buttons = [...document.querySelectorAll("button")];
  for (const button of buttons) {
    const order = orders[button.dataset.sort ?? ""];
    if (!order) continue;
    button.disabled = false;
    button.addEventListener("click", () => {
      const reversed = button.ariaPressed === "true" && !button.classList.contains("reversed");
      for (const other of buttons) other.ariaPressed = String(other === button);
      button.classList.toggle("reversed", reversed);
      const sorted = [...entries].sort((a, b) => (reversed ? order(b, a) : order(a, b)));
      list.replaceChildren();
      for (const entry of sorted) list.append(entry.element);
    });
  }
}

/**
 * Shows the entries that hold every word of a query.
 * @param {Entry[]} entries
 * @param {string} query
 * @returns {string} how many there are, in words
 */
function filter(entries, query) {
  const wanted = query.toLowerCase().split(/\s+/).filter(Boolean);
  let shown = 0;
  for (const entry of entries) {
    entry.element.hidden = !wanted.every((word) => entry.text.includes(word));
    if (!entry.element.hidden) shown++;
  }
  return wanted.length ? `${shown} of ${entries.length} match` : "";
}

function start() {
  const list = document.getElementById("signatures");
  const search = document.querySelector("input");
  const matches = document.querySelector("output");
  if (!list || !search || !matches) return;

  const entries = [...list.children].map(entryOf);
  const update = () => (matches.value = filter(entries, search.value));
  enableSorting(list, entries);
  search.addEventListener("input", update);
  search.parentElement?.removeAttribute("hidden");

  /** @param {string} hash names a signature to bring into the list and open */
  const reveal = (hash) => {
    const target = document.getElementById(hash.slice(1));
    if (target?.hidden) {
      search.value = "";
      update();
    }
    if (target instanceof HTMLDetailsElement) target.open = true;
  };
  reveal(location.hash);
  for (const link of document.querySelectorAll("a")) link.addEventListener("click", () => reveal(link.hash));
}

// Paper cannot be clicked, so the other causes are printed with their reasons.
addEventListener("beforeprint", () => {
  for (const cause of document.querySelectorAll("details.other")) cause.setAttribute("open", "");
});

start();
