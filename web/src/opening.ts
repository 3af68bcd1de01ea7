// Where work comes from: the menu of systems, examples and kept work, and the user's own files.

import { make, notify, options, part, type Choice } from "./dom";
import type { Catalogue } from "./engine";
import { allKept } from "./keeping";
import { isList, isRules, isScenario, type Desk } from "./work";

const MOST_BYTES = 2 ** 20;

export function showMenu({ systems, examples }: Catalogue): void {
  const group = (label: string, choices: Choice[]) => make("optgroup", { label, hidden: choices.length === 0 }, ...options(choices));
  const when = (time: number) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  const folders = [...new Set([...systems.map(({ name }) => name), ...examples.map(({ path }) => path.split("/")[0])])];
  const shelf = (folder: string) => group(
    `Examples: ${systems.find(({ name }) => name === folder)?.title ?? folder.replace("-", " ")}`,
    examples.filter(({ path }) => path.startsWith(`${folder}/`)).map(({ path, name }) => [path, name]),
  );
  part("open").replaceChildren(
    ...options([["", "Systems and examples…"]]),
    group("Your work", allKept().map(({ id, name, time }) => [id, `${name} (${when(time)})`])),
    group("Start afresh", systems.map(({ name, title }) => [name, title])),
    ...folders.map(shelf),
  );
}

function textOf(file: File): Promise<string> {
  return new Promise((resolve) => {
    const reader = Object.assign(new FileReader(), { onloadend: () => resolve(String(reader.result ?? "\uFFFD")) });
    reader.readAsText(file);
  });
}

/** The desk with these files on it too; null if one cannot be used. */
export async function withFiles(desk: Desk, files: File[]): Promise<Desk | null> {
  const texts: Record<string, string> = {};
  for (const file of files) {
    const isKnown = [isScenario, isRules, isList].some((is) => is(file.name));
    const text = isKnown && file.size <= MOST_BYTES ? await textOf(file) : null;
    if (text === null || text.includes("\uFFFD")) {
      notify(`${file.name} was not opened. The workbench takes .toml, .rules, .csv and .tsv files of up to 1 MB, saved as UTF-8.`);
      return null;
    }
    texts[file.name] = text.replace(/\r\n?/g, "\n");
  }
  const names = Object.keys(texts);
  const isNeeded = (name: string, by: Record<string, string>) => Object.entries(by).some(([other, text]) => other !== name && text.includes(name));
  const waitsForThem = isList(desk.main) && !names.some(isList) || names.every((name) => isNeeded(name, desk.files));
  const leads = names.filter((name) => !isNeeded(name, texts));
  const main = waitsForThem ? desk.main : (names.find(isList) ?? leads.find(isScenario) ?? leads[0] ?? names[0]);
  const casters = [...(waitsForThem ? desk.with : []), ...leads.filter((name) => isScenario(name) && !isNeeded(name, desk.files))];
  return { files: { ...desk.files, ...texts }, main, with: isList(main) ? [...new Set(casters)] : [] };
}

export function onFiles(take: (files: File[]) => void): void {
  const picker = part<HTMLInputElement>("files");
  part("browse").onclick = () => picker.click();
  picker.onchange = () => {
    take([...(picker.files ?? [])]);
    picker.value = "";
  };
  // Before the editor can, which would paste the file in.
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") take([...event.dataTransfer.files]);
    }, { capture: true });
  }
}
