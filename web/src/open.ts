// This module offers the two ways to open work: the menu of systems, examples and saved work, and files that the user picks or drops.

import { byId, createElement, notify, options, type Choice } from "./dom";
import type { Catalogue } from "./engine";
import { listSavedWork } from "./storage";
import { isList, isRules, isScenario, type Workspace } from "./work";

const MAX_BYTES = 2 ** 20;

export function showMenu({ systems, examples }: Catalogue): void {
  const group = (label: string, choices: Choice[]) => createElement("optgroup", { label, hidden: choices.length === 0 }, ...options(choices));
  const formatTime = (time: number) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const folders = [...new Set([...systems.map(({ name }) => name), ...examples.map(({ path }) => path.split("/")[0])])];
  const exampleGroup = (folder: string) => group(
    `Examples: ${systems.find(({ name }) => name === folder)?.title ?? folder.replace("-", " ")}`,
    examples.filter(({ path }) => path.startsWith(`${folder}/`)).map(({ path, name }) => [path, name]),
  );
  byId("open").replaceChildren(
    ...options([["", "Systems and examples…"]]),
    group("Your work", listSavedWork().map(({ id, name, time }) => [id, `${name} (${formatTime(time)})`])),
    group("Start afresh", systems.map(({ name, title }) => [name, title])),
    ...folders.map(exampleGroup),
  );
}

function readText(file: File): Promise<string> {
  return new Promise((resolve) => {
    const reader = Object.assign(new FileReader(), { onloadend: () => resolve(String(reader.result ?? "\uFFFD")) });
    reader.readAsText(file);
  });
}

/** Returns the workspace with these files added and its main file chosen, or null if any of them cannot be opened. */
export async function addFiles(workspace: Workspace, files: File[]): Promise<Workspace | null> {
  const texts: Record<string, string> = {};
  for (const file of files) {
    const isKnown = [isScenario, isRules, isList].some((is) => is(file.name));
    const text = isKnown && file.size <= MAX_BYTES ? await readText(file) : null;
    if (text === null || text.includes("\uFFFD")) {
      notify(`${file.name} was not opened. The workbench takes .toml, .rules, .csv and .tsv files of up to 1 MB, saved as UTF-8.`);
      return null;
    }
    texts[file.name] = text.replace(/\r\n?/g, "\n");
  }
  const names = Object.keys(texts);
  const isNamedIn = (name: string, by: Record<string, string>) => Object.entries(by).some(([other, text]) => other !== name && text.includes(name));
  const keepsMain = isList(workspace.main) && !names.some(isList) || names.every((name) => isNamedIn(name, workspace.files));
  const roots = names.filter((name) => !isNamedIn(name, texts));
  const main = keepsMain ? workspace.main : (names.find(isList) ?? roots.find(isScenario) ?? roots[0] ?? names[0]);
  const casters = [...(keepsMain ? workspace.with : []), ...roots.filter((name) => isScenario(name) && !isNamedIn(name, workspace.files))];
  return { files: { ...workspace.files, ...texts }, main, with: isList(main) ? [...new Set(casters)] : [] };
}

export function onFiles(onChosen: (files: File[]) => void): void {
  const picker = byId<HTMLInputElement>("files");
  byId("browse").onclick = () => picker.click();
  picker.onchange = () => {
    onChosen([...(picker.files ?? [])]);
    picker.value = "";
  };
  // These listeners use the capture phase, because the editor would otherwise paste in the text of a dropped file.
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") onChosen([...event.dataTransfer.files]);
    }, { capture: true });
  }
}
