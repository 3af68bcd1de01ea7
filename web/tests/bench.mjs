// This benchmark times the workbench's first answer and its edits, and compares its sampling speed with one native thread.
// Usage, after web/build: node web/tests/bench.mjs target/release/augury
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { deflateSync } from "node:zlib";
import { BROWSERS, PageDriver, address, augury, root } from "./support.mjs";

const WORKLOADS = ["true20", "tier", "bash", "immu", "skill-ritual"];
const TRIALS = 1e9;
const QUERY = { question: "run", vary: [], rivals: [], metric: "", target: "", minimize: false, demand: "", outcome: "", seed: 1, title: "" };
const median = (figures) => figures.sort((a, b) => a - b)[figures.length >> 1];
const linkTo = (text) => `#1.${deflateSync(JSON.stringify({ desk: { files: { "it.toml": text }, main: "it.toml", with: [] }, ask: QUERY, embed: null })).toString("base64url")}`;

/** This function runs in the page. It measures the milliseconds from a change to the preview, and to the final answer. */
function timed({ hash, tries }) {
  return new Promise((resolve) => {
    const [answer, start, times] = [document.getElementById("answer"), performance.now(), {}];
    const observer = new MutationObserver((changes) => {
      if (changes.some(({ addedNodes }) => addedNodes.length > 0)) times.preview ??= performance.now() - start;
      if (times.preview && answer.dataset.state === "done") {
        observer.disconnect();
        resolve({ preview: times.preview, done: performance.now() - start });
      }
    });
    observer.observe(answer, { childList: true, attributeFilter: ["data-state"] });
    if (hash) location.hash = hash;
    else Object.assign(document.getElementById("key:plan.tries"), { value: tries }).dispatchEvent(new Event("input"));
  });
}

for (const [name, launch] of Object.entries(BROWSERS)) {
  const browser = await launch();
  const loadTimes = [];
  for (let round = 0; round < 5; round++) {
    const page = await browser.newPage();
    await page.goto(address);
    loadTimes.push(await (await page.waitForFunction(() => document.querySelector("#answer .lead") && performance.now(), { polling: 10 })).jsonValue());
    await page.close();
  }
  const user = await PageDriver.of(browser);
  const [edits, speedRatios] = [[], []];
  for (const workload of WORKLOADS) {
    const file = join(root, `benches/workloads/${workload}.toml`);
    await user.page.evaluate(timed, { hash: linkTo(readFileSync(file, "utf8")) });
    await user.link();
    const each = [];
    for (const tries of [2, 3, 1, 2, 3, 1, 2]) each.push((await user.page.evaluate(timed, { tries })).preview);
    edits.push(median(each));
    await user.link();

    const { preview, done } = await user.page.evaluate(timed, { hash: linkTo(`trials = ${TRIALS}\n${readFileSync(file, "utf8")}`) });
    const start = performance.now();
    augury(resolve(process.argv[2]), ["run", file, "--no-report", "--threads", "1", "--trials", String(TRIALS)]);
    speedRatios.push((performance.now() - start) / (done - preview));
  }
  const row = (figures, places) => `${figures.map((figure) => figure.toFixed(places)).join(", ")}; geometric mean ${(figures.reduce((a, b) => a * b) ** 0.2).toFixed(places)}`;
  console.log(`${name}\n  first answer: ${median(loadTimes).toFixed(0)} ms\n  an edit, ms: ${row(edits, 0)}\n  sampling, over one native thread: ${row(speedRatios, 2)}`);
  await browser.close();
}
