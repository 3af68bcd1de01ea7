// The answer as the library wrote it, what is wrong if anything, and how far the work has come.

import { button, make, part } from "./dom";
import type { Answer, Problem } from "./engine";
import { copyTable, savePng, saveSvg } from "./saving";

type State = "working" | "first" | "done" | "stale";

function setState(state: State, said: string): void {
  const isBusy = state === "working" || state === "first";
  // A stale answer stays marked so until a new one replaces it.
  if (state !== "working" || part("answer").dataset.state !== "stale") part("answer").dataset.state = state;
  part("answer").ariaBusy = String(isBusy);
  part("state").textContent = said;
  part("stop").hidden = part("progress").hidden = !isBusy;
  part("progress").removeAttribute("value");
  part("answer-actions").querySelectorAll("button").forEach((action) => (action.disabled = state !== "done"));
}

export function showWorking(): void {
  part("notes").replaceChildren();
  setState("working", "Working it out…");
}

export function showProgress(percent: number): void {
  part<HTMLProgressElement>("progress").value = percent;
}

export function showNote(note: string): void {
  if (![...part("notes").children].some((shown) => shown.textContent === note)) part("notes").append(make("li", {}, note));
}

export function showStopped(): void {
  if (part("answer").dataset.state === "first") setState("done", "Stopped before the full sample.");
  else setState("stale", "Stopped. This answer is from before your last change.");
  part("answer-actions").querySelectorAll("button").forEach((action) => (action.disabled = true));
}

export function showAnswer({ html, trace, sentence }: Answer, isFinal: boolean, isEmbed: boolean): void {
  const answer = part("answer");
  const unfolded = [...answer.querySelectorAll("details[open] > summary")].map((summary) => summary.textContent);
  // The library escapes all of a user's text, and the page's policy lets no other script run.
  if (html === undefined) answer.replaceChildren(make("pre", {}, trace));
  else answer.innerHTML = html;
  if (isEmbed) {
    const tables = [...answer.querySelectorAll(":scope > .table")];
    answer.querySelector(":scope > details")?.before(make("details", {}, make("summary", {}, "Tables"), ...tables));
  }
  answer.querySelectorAll("details").forEach((fold) => (fold.open = unfolded.includes(fold.firstElementChild?.textContent ?? "")));
  for (const figure of answer.querySelectorAll("figure")) {
    figure.append(button("Save as SVG", () => saveSvg(figure), "link"), button("Save as PNG", () => savePng(figure), "link"));
  }
  for (const table of answer.querySelectorAll("table")) table.after(button("Copy this table", () => copyTable(table), "link"));
  part("problems").replaceChildren();
  part("glance").textContent = sentence ?? "";
  setState(isFinal ? "done" : "first", isFinal ? "" : "Sampling…");
}

export function showProblems(problems: Problem[], files: Record<string, string>, goTo: (file: string, place: number) => void): void {
  const item = ({ key, message, fix, notes, file, from }: Problem) => {
    const place = file && `${file}${from == null ? "" : `, line ${files[file].slice(0, from).split("\n").length}`}`;
    const details = [fix, ...(notes ?? [])].map((text) => text && make("small", {}, text));
    return make("li", {}, make("b", {}, key ? `${key}: ${message}` : message), ...details, file && place && button(place, () => goTo(file, from ?? 0), "link"));
  };
  part("problems").replaceChildren(...problems.map(item));
  part("glance").textContent = `Not yet: ${problems[0].message}`;
  setState("stale", part("answer").hasChildNodes() ? "This answer is stale: it is from before your last change." : "");
}
