// This module draws the result: the answer's HTML from the engine, any problems, and the progress of a running job.

import { html, nothing, render } from "lit-html";
import type { Answering } from "./answering";
import { action, when, type View } from "./controls";
import { button, byId, createElement } from "./dom";
import type { Answer, Problem } from "./engine";
import { copy, copyTable, download, downloadCsv, downloadPng, downloadSvg } from "./export";
import { withMain } from "./files";
import { plainly, worded } from "./words";
import { isList, isSameBox, queryOf, withFiles } from "./work";
import type { Workbench } from "./workbench";

export type GoTo = (file: string, offset: number) => void;

let drawn: Answer | null = null;

const scrollWatcher = new ResizeObserver((entries) => {
  requestAnimationFrame(() => entries.forEach(({ target }) => target.classList.toggle("scrolls", target.scrollWidth > target.clientWidth + 1)));
});

/** An embed has room for the sentence and one chart. The scenario's own description may not be true of a reader's numbers. */
function arrangeForAnEmbed(box: HTMLElement): void {
  box.querySelector(":scope > .note:first-child")?.remove();
  const [lead, chart] = [box.querySelector(".lead, pre"), box.querySelector("figure")];
  const more = createElement("details", { id: "more" }, createElement("summary", {}, "Tables and assumptions"), ...box.children);
  box.replaceChildren(...[lead, chart, more].filter((part) => part !== null));
}

function drawAnswer(answer: Answer | null, isEmbed: boolean): void {
  const box = byId("answer");
  const openSummaries = [...box.querySelectorAll("details[open] > summary")].map((summary) => summary.textContent);
  // Setting innerHTML is safe: the library escapes all user text, and the page's content security policy blocks other scripts.
  if (answer?.trace) box.replaceChildren(createElement("pre", {}, answer.trace));
  else box.innerHTML = answer?.html ?? "";
  if (isEmbed && answer) arrangeForAnEmbed(box);
  box.querySelectorAll("details").forEach((details) => (details.open = openSummaries.includes(details.firstElementChild?.textContent ?? "")));
  for (const figure of box.querySelectorAll("figure")) {
    figure.append(button("Save as SVG", () => downloadSvg(figure), "link"), button("Save as PNG", () => downloadPng(figure), "link"));
  }
  for (const table of box.querySelectorAll("table")) table.after(button("Copy this table", () => copyTable(table), "link"));
  scrollWatcher.disconnect();
  box.querySelectorAll(".table, figure.wide").forEach((scroller) => scrollWatcher.observe(scroller));
}

function status({ state, answer, isRunning, isStopped }: Answering): string {
  const stale = answer ? "The answer below is stale: it is from before your last change." : "";
  if (isStopped) return state === "preview" ? "Stopped before the full sample." : `Stopped. ${stale}`;
  return { working: "Working it out…", preview: "Sampling…", stale, done: isRunning ? "Writing the report…" : "" }[state];
}

function problemItem(bench: Workbench, problem: Problem, goTo: GoTo): View {
  const { file, from, typed } = problem;
  const { title, details, field } = worded(problem, bench.fields(typed?.file));
  const text = file ? bench.work.workspace.files[file] : undefined;
  const place = `${file}${from == null ? "" : `, line ${text?.slice(0, from).split("\n").length}`}`;
  const discard = () => typed && bench.edit({ ...bench.work, typed: bench.work.typed.filter((other) => !isSameBox(other, typed)) });
  return html`<li>
    <b>${title}</b>${details.map((detail) => html`<small>${detail}</small>`)}
    ${when(typed, () => action("discard", "Go back to the last value", discard, "link"))}
    ${file && text !== undefined && (!field || bench.showsText) ? html`<button type="button" class="link" @click=${() => goTo(file, from ?? 0)}>${place}</button>` : nothing}
  </li>`;
}

function answerActions(bench: Workbench, { csv, command, trace, result }: Answer): View {
  const { answering, work } = bench;
  const openResult = ([name, text]: [string, string]) => {
    const casters = work.question === "convert" ? queryOf(work).characters : work.workspace.with;
    const opened = withMain(withFiles(bench.work, { [name]: text.replace(/^\uFEFF/, "") }), name, casters);
    bench.edit(work.question === "tune" ? { ...opened, workspace: { ...opened.workspace, columns: work.workspace.columns } } : opened);
    bench.show(name);
  };
  return html`
    ${result ? [action("use-result", "Work on with the result", () => openResult(result), "primary"), when(isList(result[0]), () => action("save-result", "Download the new list", () => download(...result)))] : nothing}
    ${csv ? action("save-csv", "Download CSV", () => downloadCsv(`${work.question}.csv`, csv)) : nothing}
    ${when(csv && answering.state === "done", () => action("save-report", "Download the report", () => answering.downloadReport()))}
    ${command ? action("copy-command", "Copy the command", () => copy("The command", command)) : nothing}
    ${trace ? action("copy-trace", "Copy the trace", () => copy("The trace", trace)) : nothing}`;
}

export function drawResult(bench: Workbench, goTo: GoTo): void {
  const { answering } = bench;
  const { state, answer, problems, isRunning, isStopped, percent } = answering;
  if (answer !== drawn) drawAnswer((drawn = answer), bench.work.embed !== null);
  Object.assign(byId("answer"), { ariaBusy: String(state === "working") }).dataset.state = state;
  const notes = answering.notes.map(plainly).filter(Boolean);
  render(html`
    <div id="status">
      <span id="state" role="status">${status(answering)}</span>
      ${when(isRunning, () => html`<progress max="100" value=${percent ?? nothing} aria-label="Progress"></progress>${action("stop", "Stop", () => answering.stop())}`)}
      ${when(isStopped, () => action("run-again", "Run it again", () => answering.run()))}
    </div>
    <ul id="problems" role="alert" ?hidden=${problems.length === 0}>${problems.map((problem) => problemItem(bench, problem, goTo))}</ul>
    <ul id="notes" ?hidden=${notes.length === 0}>${notes.map((note) => html`<li>${note}</li>`)}</ul>
  `, byId("messages"));
  const isCurrent = state === "done" || (state === "preview" && isStopped);
  render(answer && isCurrent ? answerActions(bench, answer) : nothing, byId("answer-actions"));
  const headline = problems.length > 0 ? `Not yet: ${worded(problems[0], bench.fields()).title}` : state === "stale" ? "" : (answer?.sentence ?? "");
  render(headline, byId("headline"));
  byId("headline").dataset.state = state;
}
