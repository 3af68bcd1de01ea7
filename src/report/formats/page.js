for (const explorer of document.querySelectorAll(".explorer")) {
  const cells = JSON.parse(explorer.dataset.cells);
  const controls = [...explorer.querySelectorAll("[data-labels]")].map((input) => ({
    input,
    labels: JSON.parse(input.dataset.labels),
  }));
  const show = () => {
    let cell = 0;
    for (const { input, labels } of controls) {
      cell = cell * labels.length + Number(input.value);
      if (input.type === "range") {
        input.setAttribute("aria-valuetext", labels[input.value]);
        input.previousElementSibling.textContent = labels[input.value];
      }
    }
    const [sentence, success, ...figures] = cells[cell];
    explorer.querySelector(".lead").textContent = sentence;
    explorer.querySelector(".meter div").style.width = `${success}%`;
    explorer.querySelectorAll("dd").forEach((figure, at) => (figure.textContent = figures[at] ?? "–"));
  };
  explorer.addEventListener("input", show);
  show();
}

// Paper cannot unfold.
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("details:not([open])")];
  folded.forEach((fold) => (fold.open = true));
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)), { once: true });
});
