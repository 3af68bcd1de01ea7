// This module reads the files that the user picks, drops or pastes.

import { strFromU8 } from "fflate";
import { byId } from "./dom";
import { request } from "./engine";
import { isList, isRules, isScenario, isWorkbook, stem } from "./work";

const MAX_BYTES = 2 ** 20;
const MAX_LIST_BYTES = 20 * MAX_BYTES;

/** A FileReader follows a byte-order mark, and so reads UTF-16 too. */
function readText(file: File): Promise<string> {
  return new Promise((resolve) => {
    const reader = Object.assign(new FileReader(), { onloadend: () => resolve(String(reader.result ?? "\uFFFD")) });
    reader.readAsText(file);
  });
}

/** Each sheet of a workbook becomes a list, and the longest comes first. */
async function readSheets(file: File): Promise<[string, string][]> {
  const { sheets } = await request("sheets", { bytes: strFromU8(new Uint8Array(await file.arrayBuffer()), true) });
  const filled = sheets.filter(([, text]) => text !== "").sort(([, a], [, b]) => b.split("\n").length - a.split("\n").length);
  if (filled.length === 0) throw new Error(`${file.name} has no cells`);
  return filled.map(([sheet, text]) => [`${stem(file.name)}${filled.length > 1 ? ` (${sheet})` : ""}.csv`, text]);
}

/** Returns the text of each file by its name, or fails if any cannot be opened. */
export async function readFiles(files: File[]): Promise<Record<string, string>> {
  const read = async (file: File): Promise<[string, string][]> => {
    const { name, size } = file;
    if (![isScenario, isRules, isList, isWorkbook].some((is) => is(name))) throw new Error(`${name} is not a .toml, .rules, .csv, .tsv, .xlsx or .ods file`);
    if (size > (isList(name) || isWorkbook(name) ? MAX_LIST_BYTES : MAX_BYTES)) throw new Error(`${name} is too large: a list may have 20 MB, and any other file 1 MB`);
    if (isWorkbook(name)) return readSheets(file);
    const text = await readText(file);
    if (text.includes("\uFFFD")) throw new Error(`${name} must be saved with the encoding UTF-8`);
    return [[name, text.replace(/\r\n?/g, "\n")]];
  };
  return Object.fromEntries((await Promise.all(files.map(read))).flat());
}

export function onFiles(onChosen: (files: File[]) => void): void {
  const picker = byId<HTMLInputElement>("files");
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
  // Cells that are pasted outside any box are a new list.
  addEventListener("paste", (event) => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const isInABox = event.target instanceof Element && event.target.closest("input, textarea, .cm-editor");
    if (!isInABox && /\t.*\n./s.test(text)) onChosen([new File([text], "pasted.tsv")]);
  });
}
