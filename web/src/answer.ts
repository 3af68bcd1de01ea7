// This module draws the result pane: the answer's HTML from the engine, any errors, and the progress of a running job.

import { button, byId, createElement } from "./dom";
import type { Answer, Problem } from "./engine";
import { copyTable, downloadPng, downloadSvg } from "./export";

/** A preview is an answer whose full sample is still running. A stale answer is from before the last change. */
type State = "working" | "preview" | "done" | "stale";

function setState(state: State, message: string): void {
  const isBusy = state === "working" || state === "preview";
  // A stale answer stays marked as stale until a new one replaces it.
  if (state !== "working" || byId("answer").dataset.state !== "stale") byId("answer").dataset.state = state;
  byId("answer").ariaBusy = String(isBusy);
  byId("state").textContent = message;
  byId("stop").hidden = byId("progress").hidden = !isBusy;
  byId("progress").removeAttribute("value");
  byId("answer-actions").querySelectorAll("button").forEach((action) => (action.disabled = state !== "done"));
}

export function showWorking(): void {
  byId("notes").replaceChildren();
  setState("working", "Working it out…");
}

export function showProgress(percent: number): void {
  byId<HTMLProgressElement>("progress").value = percent;
}

export function showNote(note: string): void {
  if (![...byId("notes").children].some((shown) => shown.textContent === note)) byId("notes").append(createElement("li", {}, note));
}

export function showStopped(): void {
  if (byId("answer").dataset.state === "preview") setState("done", "Stopped before the full sample.");
  else setState("stale", "Stopped. This answer is from before your last change.");
  byId("answer-actions").querySelectorAll("button").forEach((action) => (action.disabled = true));
}

export function showAnswer({ html, trace, sentence }: Answer, isFinal: boolean, isEmbed: boolean): void {
  const answer = byId("answer");
  const openSummaries = [...answer.querySelectorAll("details[open] > summary")].map((summary) => summary.textContent);
  // Setting innerHTML is safe: the library escapes all user text, and the page's content security policy blocks other scripts.
  if (html === undefined) answer.replaceChildren(createElement("pre", {}, trace));
  else answer.innerHTML = html;
  if (isEmbed) {
    const tables = [...answer.querySelectorAll(":scope > .table")];
    answer.querySelector(":scope > details")?.before(createElement("details", {}, createElement("summary", {}, "Tables"), ...tables));
  }
  answer.querySelectorAll("details").forEach((details) => (details.open = openSummaries.includes(details.firstElementChild?.textContent ?? "")));
  for (const figure of answer.querySelectorAll("figure")) {
    figure.append(button("Save as SVG", () => downloadSvg(figure), "link"), button("Save as PNG", () => downloadPng(figure), "link"));
  }
  for (const table of answer.querySelectorAll("table")) table.after(button("Copy this table", () => copyTable(table), "link"));
  byId("problems").replaceChildren();
  byId("headline").textContent = sentence ?? "";
  setState(isFinal ? "done" : "preview", isFinal ? "" : "Sampling…");
}

export function showProblems(problems: Problem[], files: Record<string, string>, goTo: (file: string, offset: number) => void): void {
  const item = ({ key, message, fix, notes, file, from }: Problem) => {
    const position = file && `${file}${from == null ? "" : `, line ${files[file].slice(0, from).split("\n").length}`}`;
    const details = [fix, ...(notes ?? [])].map((text) => text && createElement("small", {}, text));
    return createElement("li", {}, createElement("b", {}, key ? `${key}: ${message}` : message), ...details, file && position && button(position, () => goTo(file, from ?? 0), "link"));
  };
  byId("problems").replaceChildren(...problems.map(item));
  byId("headline").textContent = `Not yet: ${problems[0].message}`;
  setState("stale", byId("answer").hasChildNodes() ? "This answer is stale: it is from before your last change." : "");
}
