// The workbench's speed, and its sampling beside one thread of the program's, in one run.
// Usage, after web/build: node web/tests/bench.mjs target/release/augury
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { deflateSync } from "node:zlib";
import { BROWSERS, Visitor, address, augury, root } from "./support.mjs";

const WORKLOADS = ["true20", "tier", "bash", "immu", "skill-ritual"];
const TRIALS = 1e9;
const ASK = { question: "run", vary: [], rivals: [], metric: "", target: "", minimize: false, demand: "", outcome: "", seed: 1, title: "" };
const median = (figures) => figures.sort((a, b) => a - b)[figures.length >> 1];
const linkTo = (text) => `#1.${deflateSync(JSON.stringify({ desk: { files: { "it.toml": text }, main: "it.toml", with: [] }, ask: ASK, embed: null })).toString("base64url")}`;

/** Runs in the page: the milliseconds from a change to the first answer, and to the last. */
function timed({ hash, tries }) {
  return new Promise((resolve) => {
    const [answer, start, times] = [document.getElementById("answer"), performance.now(), {}];
    const watcher = new MutationObserver(() => {
      times[answer.dataset.state] ??= performance.now() - start;
      if (times.first && answer.dataset.state === "done") {
        watcher.disconnect();
        resolve({ first: times.first, done: performance.now() - start });
      }
    });
    watcher.observe(answer, { attributeFilter: ["data-state"] });
    if (hash) location.hash = hash;
    else Object.assign(document.getElementById("key:plan.tries"), { value: tries }).dispatchEvent(new Event("input"));
  });
}

for (const [name, launch] of Object.entries(BROWSERS)) {
  const browser = await launch();
  const openings = [];
  for (let round = 0; round < 5; round++) {
    const page = await browser.newPage();
    await page.goto(address);
    openings.push(await (await page.waitForFunction(() => document.querySelector("#answer .lead") && performance.now(), { polling: 10 })).jsonValue());
    await page.close();
  }
  const user = await Visitor.of(browser);
  const [edits, shares] = [[], []];
  for (const workload of WORKLOADS) {
    const file = join(root, `benches/workloads/${workload}.toml`);
    await user.page.evaluate(timed, { hash: linkTo(readFileSync(file, "utf8")) });
    await user.link();
    const each = [];
    for (const tries of [2, 3, 1, 2, 3, 1, 2]) each.push((await user.page.evaluate(timed, { tries })).first);
    edits.push(median(each));
    await user.link();

    const { first, done } = await user.page.evaluate(timed, { hash: linkTo(`trials = ${TRIALS}\n${readFileSync(file, "utf8")}`) });
    const start = performance.now();
    augury(resolve(process.argv[2]), ["run", file, "--no-report", "--threads", "1", "--trials", String(TRIALS)]);
    shares.push((performance.now() - start) / (done - first));
  }
  const row = (figures, places) => `${figures.map((figure) => figure.toFixed(places)).join(", ")}; geometric mean ${(figures.reduce((a, b) => a * b) ** 0.2).toFixed(places)}`;
  console.log(`${name}\n  first answer: ${median(openings).toFixed(0)} ms\n  an edit, ms: ${row(edits, 0)}\n  sampling, over one native thread: ${row(shares, 2)}`);
  await browser.close();
}
