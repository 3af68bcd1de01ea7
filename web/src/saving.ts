// Downloads and the clipboard.

import { strToU8, zipSync } from "fflate";
import { make, notify, part } from "./dom";
import { nameOf } from "./work";

export function save(name: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  make("a", { href, download: nameOf(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** One file by itself, and several as an archive. */
export function saveAll(archive: string, files: Record<string, string>): void {
  const entries = Object.entries(files);
  if (entries.length === 1) return save(...entries[0]);
  // A path from a stranger's link must not climb out of the archive.
  const inside = (path: string) => path.split(/[/\\:]/).filter((step) => step !== "" && step !== "..").join("/");
  save(archive, new Uint8Array(zipSync(Object.fromEntries(entries.map(([path, text]) => [inside(path), strToU8(text)])))));
}

function svgOf(figure: HTMLElement): string {
  return new XMLSerializer().serializeToString(figure.querySelector("svg") ?? figure);
}

export function saveSvg(figure: HTMLElement): void {
  save(`${figure.dataset.name}.svg`, svgOf(figure));
}

export async function savePng(figure: HTMLElement): Promise<void> {
  const image = make("img", { src: `data:image/svg+xml,${encodeURIComponent(svgOf(figure))}` });
  await image.decode();
  const canvas = make("canvas", { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((png) => png && save(`${figure.dataset.name}.png`, png));
}

export async function copy(what: string, text: string, html?: string): Promise<void> {
  const forms = Object.entries({ "text/plain": text, ...(html && { "text/html": html }) });
  try {
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(forms.map(([type, body]) => [type, new Blob([body], { type })])))]);
    part("state").textContent = `${what} is copied.`;
  } catch {
    notify(`This browser did not let the page copy. Here it is: ${text}`);
  }
}

/** As a table for a blog's editor, and with tabs for a spreadsheet. */
export function copyTable(table: HTMLTableElement): Promise<void> {
  const copied = table.cloneNode(true) as HTMLTableElement;
  const rows = [...copied.rows].map((row) => [...row.cells]);
  // A spreadsheet would take such a name for a formula.
  for (const cell of rows.flat()) if (!cell.matches("td.figure") && /^\s*[=+@-](?![\d.]+$)/.test(cell.textContent)) cell.prepend("'");
  return copy("The table", rows.map((cells) => cells.map((cell) => cell.textContent).join("\t")).join("\n"), copied.outerHTML);
}
