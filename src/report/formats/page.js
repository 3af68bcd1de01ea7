// This script is embedded in each HTML report. It drives the sweep explorers, sorts the overview table,
// and opens collapsed sections for links and for printing.

/** @typedef {{ key: string, values: string[], labels: string[] }} ControlData */

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
const queryAll = (parent, selector) => [...parent.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);

/**
 * Makes an explorer's controls choose a cell of its sweep. The address holds the chosen cell, as in #caster.rank=9,
 * so that the choice survives a reload and can be shared.
 * @param {HTMLElement} explorer
 */
function initExplorer(explorer) {
  /** @type {[string, number, ...string[]][]} */
  const cells = JSON.parse(explorer.dataset.cells ?? "[]");
  const id = explorer.dataset.id;
  const controls = queryAll(explorer, "[data-about]").map((input) => ({
    input: /** @type {HTMLInputElement} */ (input),
    .../** @type {ControlData} */ (JSON.parse(input.dataset.about ?? "")),
  }));

  const currentHash = () => {
    const chosen = controls.map(({ input, key, values }) => [key, values[Number(input.value)]]);
    return `#${new URLSearchParams(id ? [["of", id], ...chosen] : chosen)}`;
  };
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
    queryAll(explorer, ".permalink")[0].setAttribute("href", currentHash());
    for (const tile of tiles) tile.classList.toggle("chosen", Number(tile.dataset.cell) === cell);
  };
  const choose = () => {
    show();
    history.replaceState(null, "", currentHash());
  };
  const readHash = () => {
    const params = new URLSearchParams(location.hash.slice(1));
    if (!id || params.get("of") === id) {
      for (const { input, key, values } of controls) {
        const step = values.indexOf(params.get(key) ?? "");
        if (step >= 0) input.value = String(step);
      }
      if (id) reveal(explorer);
    }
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
  addEventListener("pageshow", readHash);
  addEventListener("hashchange", readHash);
  readHash();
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
