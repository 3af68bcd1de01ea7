// This module draws the top of the page: the ways to start, the menu of examples, and the dialog of kept work.

import { html, render } from "lit-html";
import { action, options, valueOf, when, type Choice, type View } from "./controls";
import { byId, notify } from "./dom";
import { request } from "./engine";
import { download } from "./export";
import { MAX_KEPT_BYTES, fromHash } from "./link";
import { showShareDialog } from "./share";
import { exported, forget, listKeptWork, type KeptWork } from "./storage";
import { isRules, newWork, type Work } from "./work";
import type { Workbench } from "./workbench";

export const FIRST_EXAMPLE = "true20";
const THEME = "augury-theme";

export async function loadExample(path: string): Promise<Work> {
  const example = await request("example", { path });
  return newWork(example.files, example.main, example.with);
}

async function openExample(bench: Workbench, path: string): Promise<void> {
  notify("");
  bench.open(await loadExample(path), null, true);
  if (path === "own-system") bench.show(Object.keys(bench.work.workspace.files).find(isRules) ?? bench.file);
}

async function openKept(bench: Workbench, kept: KeptWork): Promise<void> {
  const work = await fromHash(kept.hash, MAX_KEPT_BYTES);
  notify(typeof work === "string" ? work : "");
  byId<HTMLDialogElement>("kept").close();
  if (typeof work !== "string") bench.open(work, kept, true);
}

/** The theme follows the system's until the user chooses one. */
export function applyTheme(chosen?: string): void {
  let theme = chosen;
  try {
    if (chosen) localStorage.setItem(THEME, chosen);
    theme ??= localStorage.getItem(THEME) ?? undefined;
  } catch {
    // A browser that keeps nothing still shows the chosen theme.
  }
  document.documentElement.dataset.theme = theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
}

function examplesMenu(bench: Workbench): View {
  const { systems, examples } = bench.catalogue;
  const group = (label: string, choices: Choice[]) => when(choices.length, () => html`<optgroup label=${label}>${options(choices, "")}</optgroup>`);
  const folders = [...new Set([...systems.map(({ name }) => name), ...examples.map(({ path }) => path.split("/")[0])])];
  const exampleGroup = (folder: string) => group(
    `Examples: ${systems.find(({ name }) => name === folder)?.title ?? folder.replace("-", " ")}`,
    examples.filter(({ path }) => path.startsWith(`${folder}/`)).map(({ path, name }) => [path, name]),
  );
  return html`<select id="open" aria-label="Open a system or an example" @change=${(event: Event) => valueOf(event) && openExample(bench, valueOf(event))}>
    ${options([["", "Systems and examples…"]], "")}${group("Start afresh", systems.map(({ name, title }) => [name, title]))}${folders.map(exampleGroup)}
  </select>`;
}

function keptWork(bench: Workbench): View {
  const entries = listKeptWork();
  const remove = (kept: KeptWork) => {
    if (!confirm(`Remove “${kept.name}” from this browser for good?`)) return;
    forget(kept);
    if (bench.recorder.kept?.id === kept.id) bench.recorder.kept = null;
    bench.draw();
  };
  const item = (kept: KeptWork, index: number) => html`<li>
    ${action(`kept:${index}`, kept.name, () => openKept(bench, kept))}${action(`forget:${index}`, "Remove", () => remove(kept), "link remove")}
    <small>${new Date(kept.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}. ${kept.sentence}</small>
  </li>`;
  return html`<h2>Your work</h2>
    <p class="note">Whatever you edit is kept in this browser. To clear the browser's data deletes it, so export what matters. To name some work, type over its title.</p>
    <ul>${entries.map(item)}</ul>
    <form method="dialog" class="actions">
      ${when(entries.length, () => action("export", "Export all", () => download("augury-work.json", exported())))}
      ${action("import", "Import…", () => byId("files").click())}<button class="primary">Close</button>
    </form>`;
}

export function drawHeader(bench: Workbench): void {
  const isDark = document.documentElement.dataset.theme === "dark";
  const dialog = byId<HTMLDialogElement>("kept");
  const thenDraw = (act: () => void) => () => {
    act();
    bench.draw();
  };
  render(html`
    ${examplesMenu(bench)}${action("browse", "Open files…", () => byId("files").click())}${action("your-work", "Your work", thenDraw(() => dialog.showModal()))}
    ${action("theme", isDark ? "Light" : "Dark", thenDraw(() => applyTheme(isDark ? "light" : "dark")))}
    ${action("show-help", "Help", () => byId<HTMLDialogElement>("help").showModal())}${action("share", "Share…", () => showShareDialog(bench), "primary")}
  `, byId("menu"));
  render(html`
    <span>Change a number in the form, and the odds follow. Or start afresh:</span>
    ${action("start:ritual", "Check a ritual", () => openExample(bench, FIRST_EXAMPLE))}${action("start:book", "Balance a spell list", () => openExample(bench, "book"))}
    ${action("start:rules", "Write a rule", () => openExample(bench, "own-system"))}
  `, byId("start"));
  if (dialog.open) render(keptWork(bench), dialog);
}
