// This script is embedded in each HTML report. It drives the sweep explorers, sorts the overview table,
// marks what scrolls sideways, and opens collapsed sections for links and for printing.

/** @typedef {{ key: string, values: string[], labels: string[] }} ControlData */

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
const queryAll = (parent, selector) => [...parent.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);

/** Safari allows 100 changes of the address in 10 seconds. */
const ADDRESS_PAUSE_MS = 150;
/** A frame's address is set anew when its host page loads, so a frame keeps its cells in the tab's storage. */
const frameKey = self === top ? null : `augury-cells:${location.href}`;
/** @type {string | null} */
let pendingHash = null;
let isPausing = false;

function readHash() {
  try {
    return pendingHash ?? (frameKey && sessionStorage.getItem(frameKey)) ?? location.hash;
  } catch {
    // A browser may refuse storage to a frame from another site.
    return location.hash;
  }
}

/** @param {string | null} hash */
function writeHash(hash) {
  pendingHash = hash;
  if (isPausing || hash === null) return;
  history.replaceState(null, "", hash);
  pendingHash = null;
  isPausing = true;
  setTimeout(() => {
    isPausing = false;
    writeHash(pendingHash);
  }, ADDRESS_PAUSE_MS);
}

/** @param {string} hash */
function keepHash(hash) {
  writeHash(hash);
  try {
    if (frameKey) sessionStorage.setItem(frameKey, hash);
  } catch {
    // The frame's own address still has the cell.
  }
}

/** Gives each explorer's part of the address, by its id. A part begins with `of=ID`, unless the explorer is alone. */
function chosenCells() {
  /** @type {Map<string, [string, string][]>} */
  const parts = new Map();
  let id = "";
  for (const [key, value] of new URLSearchParams(readHash().slice(1))) {
    if (key === "of") id = value;
    parts.set(id, [...(parts.get(id) ?? []), [key, value]]);
  }
  return parts;
}

/**
 * Makes an explorer's controls choose a cell of its sweep. The address holds the chosen cell, as in #caster.rank=9,
 * so that the choice survives a reload and can be shared.
 * @param {HTMLElement} explorer
 */
function initExplorer(explorer) {
  /** @type {[string, number, ...string[]][]} */
  const cells = JSON.parse(explorer.dataset.cells ?? "[]");
  const { id = "", number } = explorer.dataset;
  const [notice] = queryAll(explorer, ".unknown-value");
  const controls = queryAll(explorer, "[data-about]").map((input) => ({
    input: /** @type {HTMLInputElement} */ (input),
    .../** @type {ControlData} */ (JSON.parse(input.dataset.about ?? "")),
  }));

  const ownPart = () => [...(id ? [["of", id]] : []), ...controls.map(({ input, key, values }) => [key, values[Number(input.value)]])];
  const show = () => {
    let cell = 0;
    for (const { input, labels } of controls) {
      const label = labels[Number(input.value)];
      cell = cell * labels.length + Number(input.value);
      if (input.nextElementSibling) {
        input.setAttribute("aria-valuetext", label);
        input.nextElementSibling.textContent = label;
      }
    }
    const [sentence, success, ...figures] = cells[cell];
    queryAll(explorer, ".lead")[0].textContent = sentence;
    queryAll(explorer, ".meter div")[0].style.width = `${success}%`;
    queryAll(explorer, "dd").forEach((figure, index) => (figure.textContent = figures[index] ?? "–"));
    queryAll(explorer, ".permalink")[0].setAttribute("href", `#${new URLSearchParams(ownPart())}`);
    for (const tile of tiles) tile.classList.toggle("chosen", Number(tile.dataset.cell) === cell);
  };
  const choose = () => {
    notice.hidden = true;
    show();
    const others = [...chosenCells()].filter(([other]) => ![id, number, ""].includes(other));
    keepHash(`#${new URLSearchParams([...others.flatMap(([, part]) => part), ...ownPart()])}`);
  };
  const followTheAddress = () => {
    const parts = chosenCells();
    const part = (parts.get(id) ?? parts.get(number ?? id) ?? []).filter(([key, value]) => key !== "of" && value !== "");
    const unknown = part.filter(([key, value]) => {
      const control = controls.find((control) => control.key === key);
      const step = control?.values.indexOf(value) ?? -1;
      if (control && step >= 0) control.input.value = String(step);
      return step < 0;
    });
    notice.hidden = unknown.length === 0;
    notice.textContent = `The link asks for ${unknown.map((pair) => pair.join(" = ")).join(", ")}, which this sweep does not have. The figures are for the values shown above.`;
    if (id && part.length > 0) reveal(explorer);
    show();
  };

  const tiles = explorer.previousElementSibling ? queryAll(explorer.previousElementSibling, "[data-cell]") : [];
  for (const tile of tiles) {
    tile.addEventListener("click", () => {
      let rest = Number(tile.dataset.cell);
      for (const { input, labels } of [...controls].reverse()) {
        input.value = String(rest % labels.length);
        rest = Math.floor(rest / labels.length);
      }
      choose();
    });
  }
  explorer.addEventListener("input", choose);
  addEventListener("pageshow", followTheAddress);
  addEventListener("hashchange", followTheAddress);
  followTheAddress();
}

/**
 * Opens the collapsed sections around an element, and scrolls to it.
 * @param {HTMLElement} element
 */
function reveal(element) {
  for (let details = element.closest("details"); details; details = details.parentElement?.closest("details") ?? null) details.open = true;
  element.scrollIntoView({ block: "nearest" });
}

/**
 * Makes each heading sort its column, and reverse the order when pressed again. Rows with no figure come last.
 * @param {HTMLElement} table
 */
function makeSortable(table) {
  const [body] = queryAll(table, "tbody");
  queryAll(table, "th").forEach((heading, column, headings) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => {
      const direction = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
      const rows = queryAll(body, "tr").map((row) => ({ row, cell: queryAll(row, "td")[column] }));
      rows.sort(({ cell: a }, { cell: b }) => {
        if (column === 0) return direction * a.innerText.localeCompare(b.innerText, "en", { numeric: true });
        const [first, second] = [a.dataset.key, b.dataset.key];
        return first && second ? direction * (Number(first) - Number(second)) : Number(!first) - Number(!second);
      });
      body.append(...rows.map(({ row }) => row));
    });
  });
}

function openLinkedScenario() {
  const heading = queryAll(document, ".scenario > h2").find(({ id }) => `#${encodeURI(id)}` === location.hash);
  heading?.parentElement?.querySelector(":scope > details:only-of-type")?.setAttribute("open", "");
}

const scrollWatcher = new ResizeObserver((entries) => {
  // A class that changes the size must wait, or the browser reports a loop.
  requestAnimationFrame(() => entries.forEach(({ target }) => target.classList.toggle("scrolls", target.scrollWidth > target.clientWidth + 1)));
});
queryAll(document, ".table, .tiles, .post table, figure.wide").forEach((box) => scrollWatcher.observe(box));
queryAll(document, ".explorer").forEach(initExplorer);
queryAll(document, ".overview").forEach(makeSortable);
addEventListener("hashchange", openLinkedScenario);
openLinkedScenario();

// A reader cannot open a collapsed section on paper, so all of them are opened for printing.
addEventListener("beforeprint", () => {
  const closed = queryAll(document, "details:not([open])");
  for (const details of closed) details.setAttribute("open", "");
  addEventListener("afterprint", () => closed.forEach((details) => details.removeAttribute("open")), { once: true });
});
