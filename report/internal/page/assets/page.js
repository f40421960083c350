// Filters, sorting, exact chart values and copy buttons. The page is whole without them.
"use strict";

/** From the least severe, as the service filter's counts are. */
const severities = ["info", "low", "medium", "high", "critical"];

/** @param {number} n */
const count = (n) => n.toLocaleString("en-US");

/** @type {(n: number, noun: string) => string} */
const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string | undefined} list */
const numbers = (list) => (list ? list.split(" ").map(Number) : []);

/** @type {(selector: string, within?: ParentNode) => HTMLElement[]} */
const all = (selector, within = document) => [.../** @type {NodeListOf<HTMLElement>} */ (within.querySelectorAll(selector))];

/** @type {(label: string, action: (button: HTMLButtonElement) => void) => HTMLButtonElement} */
function newButton(label, action) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
  button.addEventListener("click", () => action(button));
  return button;
}

/**
 * Copies text or, where the browser does not allow that, selects the element that shows it.
 * @param {string} text
 * @param {HTMLElement} shown
 * @param {(done: boolean) => void} confirm
 */
async function copy(text, shown, confirm) {
  try {
    await navigator.clipboard.writeText(text);
    confirm(true);
    setTimeout(confirm, 1500, false);
  } catch {
    getSelection()?.selectAllChildren(shown);
  }
}

function enableCopying() {
  const inputs = document.getElementById("inputs")?.textContent ?? "";
  for (const code of all(".command > code")) {
    const text = (code.firstChild?.textContent ?? "") + (code.firstElementChild ? inputs : "");
    const button = newButton("Copy", () => copy(text, code, (done) => (button.textContent = done ? "Copied" : "Copy")));
    code.after(button);
  }
  for (const place of all(".place")) {
    const shown = place.textContent ?? "";
    const whole = (place.dataset.folder ?? "") + shown;
    const button = newButton(shown, () => copy(whole, place, (done) => button.classList.toggle("done", done)));
    button.title = button.ariaLabel = `Copy ${whole}`;
    place.replaceChildren(button);
  }
}

/**
 * Tells the values of a chart's column under the pointer, or where the arrow keys have moved.
 * @param {HTMLElement} figure
 */
function enableReading(figure) {
  const plots = all(".plot", figure);
  const columns = numbers(plots[0]?.dataset.counts).length;
  const width = Number(figure.dataset.width);
  const output = figure.appendChild(document.createElement("output"));
  const cursor = document.createElementNS("http://www.w3.org/2000/svg", "rect");
  for (const [key, value] of Object.entries({ class: "cursor", width: "1", height: "100" })) cursor.setAttribute(key, value);
  let [row, column] = [0, -1];

  /** @param {number} seconds into the chart */
  const clock = (seconds) => {
    const time = new Date(1000 * (Number(figure.dataset.from) + seconds)).toISOString();
    return time.slice(width * columns >= 20 * 3600 ? 0 : 11, 19).replace("T", " ");
  };
  /** @type {(toRow: number, toColumn: number) => void} */
  const show = (toRow, toColumn) => {
    row = Math.max(0, Math.min(toRow, plots.length - 1));
    column = Math.max(0, Math.min(toColumn, columns - 1));
    const { name, counts, parts } = plots[row]?.dataset ?? {};
    const when = clock(column * width) + (width > 1 ? ` to ${clock((column + 1) * width - 1)}` : "");
    const whole = `${figure.dataset.whole}: ${count(numbers(counts)[column] ?? 0)}`;
    const part = parts && `${figure.dataset.part}: ${count(numbers(parts)[column] ?? 0)}`;
    output.value = [name, when, whole, part].filter(Boolean).join(" · ");
    cursor.setAttribute("x", String(column));
    plots[row]?.append(cursor);
  };
  const hide = () => {
    output.value = "";
    cursor.remove();
  };
  /** @param {PointerEvent} event */
  const point = (event) => {
    plots.forEach((plot, i) => {
      const box = (plot.parentElement instanceof SVGElement ? plot.parentElement : plot).getBoundingClientRect();
      if (event.clientY >= box.top - 2 && event.clientY <= box.bottom + 2) show(i, Math.floor((columns * (event.clientX - box.left)) / box.width));
    });
  };

  figure.tabIndex = 0;
  figure.setAttribute("aria-description", "The arrow keys read its values.");
  figure.addEventListener("pointerdown", point);
  figure.addEventListener("pointermove", point);
  figure.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
  figure.addEventListener("blur", hide);
  figure.addEventListener("focus", () => {
    if (output.value) return;
    const counts = numbers(plots[row]?.dataset.parts || plots[row]?.dataset.counts);
    show(row, column < 0 ? counts.indexOf(Math.max(...counts)) : column);
  });
  figure.addEventListener("keydown", (event) => {
    /** @type {Record<string, [number, number]>} */
    const moves = { ArrowLeft: [0, -1], ArrowRight: [0, 1], Home: [0, -columns], End: [0, columns] };
    if (plots.length > 1) Object.assign(moves, { ArrowUp: [-1, 0], ArrowDown: [1, 0] });
    const move = moves[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    show(row + move[0], column + move[1]);
  });
}

/**
 * @typedef {object} Entry
 * @property {HTMLElement} element
 * @property {HTMLElement[]} cells
 * @property {HTMLElement[]} samples
 * @property {Map<string, number>} counts by the service filter's value
 * @property {string} text what a search looks in beside the samples, in lower case
 * @property {number} rank
 * @property {number} count in the chosen service
 * @property {string} severity
 * @property {string} name
 * @property {string} rate
 * @property {string} trend
 */

/** @type {Record<string, (a: Entry, b: Entry) => number>} */
const orders = {
  rank: (a, b) => a.rank - b.rank,
  count: (a, b) => b.count - a.count,
  name: (a, b) => a.name.localeCompare(b.name),
  trend: (a, b) => a.trend.localeCompare(b.trend),
};

/** @param {HTMLElement[]} elements */
const textOf = (elements) => elements.map((element) => element.textContent).join("\n").toLowerCase();

/**
 * @param {HTMLElement} element a row, or the details that hold one
 * @param {number} rank
 * @param {Map<string, string>} services their names, by the filter's value
 * @returns {Entry}
 */
function entryOf(element, rank, services) {
  const cells = all(":scope > *", element.querySelector(".row") ?? element);
  const [severity = "", , name = "", total = "", rate = "", trend = ""] = cells.map((cell) => cell.textContent ?? "");
  const pairs = (element.dataset.in ?? "").split(" ").map((pair) => pair.split(":"));
  const counts = new Map(pairs.map(([service = "", n]) => [service, Number(n)]));
  const names = [...counts.keys()].map((service) => services.get(service)).join("\n");
  const text = `${textOf([...cells.slice(1, 3), ...all("dd.findable", element)])}\n${names.toLowerCase()}`;
  const count = Number(total.replaceAll(",", ""));
  return { element, cells, samples: all(".samples li", element), counts: counts.set("0", count), text, rank, count, severity, name, rate, trend };
}

/**
 * Gives an entry the count and the samples of one service, or of all.
 * @param {Entry} entry
 * @param {string} service
 * @param {number} minutes that the logs cover, or 0
 */
function narrow(entry, service, minutes) {
  for (const sample of entry.samples) sample.hidden = service !== "0" && sample.dataset.service !== service;
  const [, , , countCell, rateCell] = entry.cells;
  const [n, total] = [entry.counts.get(service) ?? 0, entry.counts.get("0") ?? 0];
  if (n === entry.count || !countCell || !rateCell) return;
  entry.count = n;
  countCell.textContent = count(n);
  rateCell.textContent = n === total || !minutes ? entry.rate : (n / minutes).toLocaleString("en-US", { maximumFractionDigits: n < minutes ? 3 : 1 });
  if (n === total) delete countCell.dataset.of;
  else countCell.dataset.of = count(total);
}

/**
 * @param {HTMLElement} list
 * @param {Entry[]} entries
 * @returns {() => void} sorts again, after the counts have changed
 */
function enableSorting(list, entries) {
  const buttons = all("[data-sort]");
  let [order, reversed] = [orders.rank, false];
  const sort = () => {
    const sorted = [...entries].sort((a, b) => (reversed ? -1 : 1) * (order?.(a, b) ?? 0));
    list.replaceChildren();
    for (const entry of sorted) list.append(entry.element);
  };
  for (const button of buttons) {
    button.removeAttribute("disabled");
    button.addEventListener("click", () => {
      [order, reversed] = [orders[button.dataset.sort ?? ""], button.ariaPressed === "true" && !reversed];
      for (const other of buttons) other.ariaPressed = String(other === button);
      button.classList.toggle("reversed", reversed);
      sort();
    });
  }
  return () => order === orders.count && sort();
}

/**
 * @param {HTMLElement} list
 * @param {HTMLSelectElement} select
 * @param {HTMLInputElement} search
 */
function enableFilters(list, select, search) {
  const services = new Map([...select.options].map((option) => [option.value, option.text]));
  const entries = all(":scope > *", list).map((element, rank) => entryOf(element, rank, services));
  const sortAgain = enableSorting(list, entries);
  const [matches, clearButton] = all("#matches, #clear");
  const chips = severities.map((severity) => {
    const chip = newButton(`${severity} `, () => {
      chip.ariaPressed = String(chip.ariaPressed !== "true");
      update();
    });
    Object.assign(chip, { value: severity, ariaPressed: "false" }).append(document.createElement("small"));
    document.getElementById("severities")?.prepend(chip);
    return chip;
  });

  function update() {
    const option = select.selectedOptions[0];
    if (!option || !matches || !clearButton) return;
    const chosen = chips.filter((chip) => chip.ariaPressed === "true").map((chip) => chip.value);
    const passes = (/** @type {string} */ severity) => !chosen.length || chosen.includes(severity);
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    let [shown, records] = [0, 0];
    for (const entry of entries) {
      narrow(entry, option.value, Number(list.dataset.minutes));
      const text = words.length ? `${entry.text}\n${textOf(entry.samples.filter((sample) => !sample.hidden))}` : "";
      entry.element.hidden = !entry.count || !passes(entry.severity) || !words.every((word) => text.includes(word));
      if (!entry.element.hidden) [shown, records] = [shown + 1, records + entry.count];
    }
    sortAgain();

    // The option's own counts hold the signatures that the page does not list, too.
    const signatures = numbers(option.dataset.signatures);
    chips.forEach((chip, i) => chip.lastElementChild?.replaceChildren(count(signatures[i] ?? 0)));
    const sum = (/** @type {number[]} */ counts) => counts.reduce((total, n, i) => total + (passes(severities[i] ?? "") ? n : 0), 0);
    const [found, foundRecords] = words.length ? [shown, records] : [sum(signatures), sum(numbers(option.dataset.records))];
    const filters = [
      option.index ? `in ${option.text}` : "",
      chosen.length ? `of severity ${chosen.reverse().join(" or ")}` : "",
      words.length ? `matching “${search.value.trim()}”` : "",
    ].filter(Boolean);
    const sentence = [`${counted(found, "signature")} with ${counted(foundRecords, "record")}`, ...filters].join(", ");
    matches.textContent = sentence + (shown < found ? `; ${count(shown)} listed` : "");
    clearButton.hidden = !filters.length;
  }

  /** @param {string} service */
  const reset = (service) => {
    select.value = services.has(service) ? service : "0";
    search.value = "";
    for (const chip of chips) chip.ariaPressed = "false";
    update();
  };
  /** @param {string} hash names a signature to bring into the list and open */
  const reveal = (hash) => {
    const target = document.getElementById(hash.slice(1));
    if (target?.hidden) reset("0");
    if (target instanceof HTMLDetailsElement) target.open = true;
  };
  select.addEventListener("change", update);
  search.addEventListener("input", update);
  clearButton?.addEventListener("click", () => {
    reset("0");
    select.focus();
  });
  for (const link of document.querySelectorAll("a")) {
    link.addEventListener("click", () => (link.dataset.service ? reset(link.dataset.service) : reveal(link.hash)));
  }
  search.parentElement?.removeAttribute("hidden");
  update();
  reveal(location.hash);
}

function start() {
  const [list, select, search] = [document.getElementById("signatures"), document.querySelector("select"), document.querySelector("input")];
  if (list && select && search) enableFilters(list, select, search);
  all("figure[data-from]").forEach(enableReading);
  enableCopying();
  // Paper cannot be clicked, so the other causes are printed with their reasons.
  addEventListener("beforeprint", () => all("details.other").forEach((cause) => cause.setAttribute("open", "")));
}

start();
