/** @typedef {{ key: string, values: string[], labels: string[] }} About */

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
const all = (parent, selector) => [...parent.querySelectorAll(selector)].filter((found) => found instanceof HTMLElement);

/**
 * The address holds the chosen cell, as in #caster.rank=9, so that it survives a reload and can be shared.
 * @param {HTMLElement} explorer
 */
function explore(explorer) {
  /** @type {[string, number, ...string[]][]} */
  const cells = JSON.parse(explorer.dataset.cells ?? "[]");
  const id = explorer.dataset.id;
  const controls = all(explorer, "[data-about]").map((input) => ({
    input: /** @type {HTMLInputElement} */ (input),
    .../** @type {About} */ (JSON.parse(input.dataset.about ?? "")),
  }));

  const address = () => {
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
    all(explorer, ".lead")[0].textContent = sentence;
    all(explorer, ".meter div")[0].style.width = `${success}%`;
    all(explorer, "dd").forEach((figure, at) => (figure.textContent = figures[at] ?? "–"));
    all(explorer, ".permalink")[0].setAttribute("href", address());
    for (const tile of tiles) tile.classList.toggle("chosen", Number(tile.dataset.cell) === cell);
  };
  const choose = () => {
    show();
    history.replaceState(null, "", address());
  };
  const follow = () => {
    const asked = new URLSearchParams(location.hash.slice(1));
    if (!id || asked.get("of") === id) {
      for (const { input, key, values } of controls) {
        const step = values.indexOf(asked.get(key) ?? "");
        if (step >= 0) input.value = String(step);
      }
      if (id) reveal(explorer);
    }
    show();
  };

  const tiles = explorer.previousElementSibling ? all(explorer.previousElementSibling, "[data-cell]") : [];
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
  addEventListener("pageshow", follow);
  addEventListener("hashchange", follow);
  follow();
}

/**
 * Opens the folds around an element, and scrolls to it.
 * @param {HTMLElement} element
 */
function reveal(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) fold.open = true;
  element.scrollIntoView({ block: "nearest" });
}

/**
 * Each heading sorts its column, and the other way when pressed again. Rows with no figure come last.
 * @param {HTMLElement} table
 */
function makeSortable(table) {
  const [body] = all(table, "tbody");
  all(table, "th").forEach((heading, column, headings) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => {
      const way = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", way > 0 ? "ascending" : "descending");
      const rows = all(body, "tr").map((row) => ({ row, cell: all(row, "td")[column] }));
      rows.sort(({ cell: a }, { cell: b }) => {
        if (column === 0) return way * a.innerText.localeCompare(b.innerText, "en", { numeric: true });
        const [first, second] = [a.dataset.key, b.dataset.key];
        return first && second ? way * (Number(first) - Number(second)) : Number(!first) - Number(!second);
      });
      body.append(...rows.map(({ row }) => row));
    });
  });
}

function openLinkedScenario() {
  const heading = all(document, ".scenario > h2").find(({ id }) => `#${encodeURI(id)}` === location.hash);
  heading?.parentElement?.querySelector(":scope > details:only-of-type")?.setAttribute("open", "");
}

all(document, ".explorer").forEach(explore);
all(document, ".overview").forEach(makeSortable);
addEventListener("hashchange", openLinkedScenario);
openLinkedScenario();

// Paper cannot unfold.
addEventListener("beforeprint", () => {
  const folded = all(document, "details:not([open])");
  for (const fold of folded) fold.setAttribute("open", "");
  addEventListener("afterprint", () => folded.forEach((fold) => fold.removeAttribute("open")), { once: true });
});
