// This module draws a list as a table of cells that can be edited, with the casters that it is played for.

import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { action, menu, tick, toggled, valueOf, when, without, type Choice, type View } from "./controls";
import type { Cells } from "./engine";
import { fieldName } from "./words";
import { baseName, isScenario, withFiles, withWorkspace, type Rows } from "./work";
import type { Workbench } from "./workbench";

/** A long list is shown a page at a time. */
const PAGE = 50;

/** The table that wrote a text is kept with it, since the engine's reading comes later and trims what is being typed. */
let written: { text: string; cells: Cells } | null = null;
let firstRow = 0;

function toText({ rows, separator }: Cells): string {
  const width = rows.reduce((widest, row) => Math.max(widest, row.length), 0);
  // The apostrophe stops a spreadsheet from running such text as a formula, and Augury takes it off again.
  const guarded = (cell: string) => (/^\s*[=+@-]/.test(cell) && !/^[+-][\d.,]*$/.test(cell) ? `'${cell}` : cell);
  const quoted = (cell: string) => (/["\n,;\t]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return rows.map((row) => `${Array.from({ length: width }, (_, column) => quoted(guarded(row[column] ?? ""))).join(separator)}\n`).join("");
}

function cellsOf(bench: Workbench): Cells | null | undefined {
  return written?.text === bench.work.workspace.files[bench.file] ? written.cells : bench.description(bench.file)?.cells;
}

function change(bench: Workbench, edit: (rows: Rows) => Rows, control = ""): void {
  const before = cellsOf(bench);
  if (!before) return;
  const cells = { ...before, rows: edit(before.rows) };
  written = { text: toText(cells), cells };
  bench.edit(withFiles(bench.work, { [bench.file]: written.text }), control);
}

/** Lays a block of cells over the table from a corner, and makes room for it. */
function withBlock(rows: Rows, top: number, left: number, block: Rows): Rows {
  const filled = (row: string[], cells: string[]) => Array.from({ length: Math.max(row.length, left + cells.length) }, (_, column) => cells[column - left] ?? row[column] ?? "");
  return Array.from({ length: Math.max(rows.length, top + block.length) }, (_, row) => (block[row - top] ? filled(rows[row] ?? [], block[row - top]) : (rows[row] ?? [])));
}

function casters(bench: Workbench): View {
  const { files, with: ticked } = bench.work.workspace;
  const box = (file: string) => tick(`with:${file}`, baseName(file), ticked.includes(file), () => bench.edit(withWorkspace(bench.work, { with: toggled(ticked, file) })));
  return html`<fieldset>
    <legend>Play each row for</legend>${Object.keys(files).filter(isScenario).map(box)}
    <p class="note">To add a caster, use “New file…” below, or drop their file here. Their tab above has their form.</p>
  </fieldset>`;
}

function keyMenu(bench: Workbench, heading: string, column: number): View {
  const { columns } = bench.work.workspace;
  const keys = bench.fields().map((field): Choice => [field.key, fieldName(field)]);
  const choose = (values: string) => {
    const others = columns.filter(({ key }) => key !== heading);
    bench.edit(withWorkspace(bench.work, { columns: values ? [...others, { key: heading, values }] : others }));
  };
  const choices: Choice[] = [["", "As headed"], ["none", "Your own"], ["name", "The name"], ...keys];
  return when(heading, () => menu(`column:${column}`, choices, columns.find(({ key }) => key === heading)?.values ?? "", choose, `What ${heading} holds`));
}

export function listForm(bench: Workbench): View {
  const cells = cellsOf(bench);
  const isMain = bench.file === bench.work.workspace.main;
  if (!cells) return html`${casters(bench)}${when(cells === null, () => html`<p>This list cannot be shown as a table. Mend it under Text.</p>`)}`;
  const { rows, header } = cells;
  const headings = rows[header] ?? [];
  const columns = Array.from({ length: rows.reduce((widest, row) => Math.max(widest, row.length), 1) }, (_, column) => column);
  const choicesOf = (column: number) => {
    const name = (bench.work.workspace.columns.find(({ key }) => key === headings[column])?.values ?? headings[column] ?? "").toLowerCase();
    const input = bench.fields().find(({ key, label }) => [key, label.toLowerCase()].includes(name))?.input;
    return input && "options" in input ? input.options : [];
  };
  const cell = (row: number, column: number) => {
    const text = rows[row]?.[column] ?? "";
    const onPaste = (event: ClipboardEvent) => {
      const block = (event.clipboardData?.getData("text/plain") ?? "").replace(/\r?\n$/, "").split(/\r?\n/).map((line) => line.split("\t"));
      if (block.flat().length < 2) return;
      event.preventDefault();
      change(bench, (rows) => withBlock(rows, row, column, block));
    };
    return html`<input id="cell:${row}:${column}" aria-label="${headings[column] ?? ""}, row ${row + 1}" autocomplete="off" list=${row === header ? "headings" : `choices:${column}`}
      size=${Math.min(Math.max(text.length, 8), 24)} .value=${live(text.replaceAll("\n", " "))} @paste=${onPaste}
      @input=${(event: Event) => change(bench, (rows) => withBlock(rows, row, column, [[valueOf(event)]]), `cell:${row}:${column}`)} />`;
  };
  const count = Math.max(rows.length - header - 1, 0);
  const first = firstRow < count ? firstRow : 0;
  const shown = Array.from({ length: Math.min(PAGE, count - first) }, (_, index) => header + 1 + first + index);
  const turnTo = (row: number) => () => {
    firstRow = row;
    bench.draw();
  };
  const addRow = () => {
    firstRow = count - (count % PAGE);
    change(bench, (rows) => withBlock(rows, header + count + 1, 0, [[""]]));
  };
  return html`${isMain ? casters(bench) : nothing}
    <div id="cells" tabindex="0"><table>
      <thead><tr><td></td>${columns.map((column) => html`<th>${cell(header, column)}${when(isMain, () => keyMenu(bench, (headings[column] ?? "").trim(), column))}</th>`)}<td></td></tr></thead>
      <tbody>${shown.map((row) => html`<tr>
        <th scope="row">${row + 1}</th>${columns.map((column) => html`<td>${cell(row, column)}</td>`)}
        <td>${action(`remove:row:${row}`, "Remove", () => change(bench, (rows) => without(rows, row)), "link remove")}</td>
      </tr>`)}</tbody>
    </table></div>
    <datalist id="headings">${bench.fields().map(({ key, label }) => html`<option value=${key}>${label}</option>`)}</datalist>
    ${columns.map((column) => html`<datalist id="choices:${column}">${choicesOf(column).map((name) => html`<option value=${name}></option>`)}</datalist>`)}
    <div class="actions">
      ${action("add-row", "Add a ritual", addRow)}${action("add-column", "Add a column", () => change(bench, (rows) => withBlock(rows, header, columns.length, [[""]])))}
      ${when(first > 0, () => action("earlier-rows", "Earlier rows", turnTo(first - PAGE)))}${when(first + PAGE < count, () => action("later-rows", "Later rows", turnTo(first + PAGE)))}
    </div>
    <p class="note">You can paste cells from a spreadsheet into the table. Cells that are pasted outside it make a new list.</p>`;
}
