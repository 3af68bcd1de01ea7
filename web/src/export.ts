// This module downloads files and charts, and copies text and tables to the clipboard.

import { strToU8, zipSync } from "fflate";
import { createElement, notify, notifyBriefly } from "./dom";
import { baseName } from "./work";

export function download(name: string, contents: BlobPart): void {
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  createElement("a", { href, download: baseName(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Excel reads a file as UTF-8 only if it starts with a byte-order mark. */
export function downloadCsv(name: string, text: string): void {
  download(name, /[\u0080-\uffff]/.test(text) && !text.startsWith("\uFEFF") ? `\uFEFF${text}` : text);
}

/** Downloads a single file as it is, or several as a zip archive. */
export function downloadAll(archive: string, files: Record<string, string>): void {
  const entries = Object.entries(files);
  // A file in a folder keeps its path, which the copied command names.
  if (entries.length === 1 && !entries[0][0].includes("/")) return download(...entries[0]);
  // A path may come from an untrusted link, so it must not point outside the archive.
  const safePath = (path: string) => path.split(/[/\\:]/).filter((segment) => segment !== "" && segment !== "..").join("/");
  download(archive, new Uint8Array(zipSync(Object.fromEntries(entries.map(([path, text]) => [safePath(path), strToU8(text)])))));
}

function svgOf(figure: HTMLElement): string {
  return new XMLSerializer().serializeToString(figure.querySelector("svg") ?? figure);
}

export function downloadSvg(figure: HTMLElement): void {
  download(`${figure.dataset.name}.svg`, svgOf(figure));
}

export async function downloadPng(figure: HTMLElement): Promise<void> {
  const image = createElement("img", { src: `data:image/svg+xml,${encodeURIComponent(svgOf(figure))}` });
  await image.decode();
  const canvas = createElement("canvas", { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((png) => png && download(`${figure.dataset.name}.png`, png));
}

export async function copy(what: string, text: string, html?: string): Promise<void> {
  const formats = Object.entries({ "text/plain": text, ...(html && { "text/html": html }) });
  try {
    await navigator.clipboard.write([new ClipboardItem(Object.fromEntries(formats.map(([type, body]) => [type, new Blob([body], { type })])))]);
    notifyBriefly(`${what} is copied.`);
  } catch {
    notify(`This browser did not let the page copy. Here it is: ${text}`);
  }
}

/** Copies a table both as HTML, for a blog's editor, and as tab-separated text, for a spreadsheet. */
export function copyTable(table: HTMLTableElement): Promise<void> {
  const copied = table.cloneNode(true) as HTMLTableElement;
  const rows = [...copied.rows].map((row) => [...row.cells]);
  // The apostrophe stops a spreadsheet from running such text as a formula.
  for (const cell of rows.flat()) if (!cell.matches("td.figure") && /^\s*[=+@-](?![\d.]+$)/.test(cell.textContent)) cell.prepend("'");
  return copy("The table", rows.map((cells) => cells.map((cell) => cell.textContent).join("\t")).join("\n"), copied.outerHTML);
}
