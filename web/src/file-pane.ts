// This module draws the left of the page: the work's name, its files, and the form, table or text of one of them.

import { html, render } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { action, menu, tabs, valueOf, when, type Choice, type View } from "./controls";
import { byId } from "./dom";
import { Editor } from "./editor";
import { downloadAll } from "./export";
import { NEW_FILES, withMain, withNewFile, withRenamed, withoutFile } from "./files";
import { listForm } from "./list-form";
import { resolve } from "./resolve";
import { scenarioForm } from "./scenario-form";
import { baseName, isList, isRules, withFiles } from "./work";
import type { Workbench } from "./workbench";

function heading(bench: Workbench): View {
  const { work, file, recorder } = bench;
  const files = Object.keys(work.workspace.files).map((path): Choice => [path, baseName(path)]);
  const step = (direction: "undo" | "redo", text: string, steps: unknown[]) => html`<button type="button" id=${direction} ?disabled=${steps.length === 0} @click=${() => bench.step(direction)}>${text}</button>`;
  if (work.embed) return html`<h2>${bench.name}</h2>`;
  return html`<div class="title">
      <input id="name" aria-label="The name of this work" title="Type a name for this work" autocomplete="off" maxlength="100" placeholder=${bench.name} .value=${live(work.name)}
        @input=${(event: Event) => bench.edit({ ...bench.work, name: valueOf(event) }, "name")} />
      ${step("undo", "Undo", recorder.past)}${step("redo", "Redo", recorder.future)}
    </div>
    ${when(files.length > 1, () => tabs("file-tabs", files, file, (path) => bench.show(path), "small"))}
    ${when(!isRules(file), () => tabs("views", [["form", isList(file) ? "Table" : "Form"], ["text", "Text"]], bench.showsText ? "text" : "form", (view) => bench.show(file, view === "text")))}`;
}

function fileActions(bench: Workbench): View {
  const { file, catalogue } = bench;
  const { main } = bench.work.workspace;
  const kinds: Choice[] = [["", "New file…"], ...NEW_FILES, ...catalogue.systems.map(({ name, title }): Choice => [`caster:${name}`, `A ${title} caster`])];
  const add = async (kind: string) => {
    let added = file;
    if (await bench.transform(async (before) => withNewFile(before, kind, file).then(({ work, file }) => ((added = file), work)))) bench.show(added);
  };
  const rename = async (event: Event) => {
    const [name, place] = [valueOf(event), Object.keys(bench.work.workspace.files).indexOf(file)];
    if (await bench.transform((work) => withRenamed(work, file, name))) bench.show(Object.keys(bench.work.workspace.files)[place]);
  };
  const download = async () => downloadAll("files.zip", (await resolve(bench.work)).work.workspace.files);
  return html`<div class="actions">
    <input id="file-name" aria-label="The name of this file" title="Type a new name for this file" autocomplete="off" .value=${baseName(file)} @change=${rename} />
    ${menu("new-file", kinds, "", add, "Add a file")}
    ${when(file !== main, () => action("make-main", "Ask about this file", () => bench.edit(withMain(bench.work, file))))}
    ${when(file !== main, () => action("remove-file", "Remove this file", () => bench.edit(withoutFile(bench.work, file)), "remove"))}
    ${action("save-scenario", "Download the files", download)}
  </div>`;
}

export class FilePane {
  private readonly editor: Editor;
  private opened = 0;
  private marked: unknown = null;

  constructor(private readonly bench: Workbench) {
    this.editor = new Editor((file, text) => bench.edit(withFiles(bench.work, { [file]: text }), file));
  }

  goTo(file: string, offset: number): void {
    this.bench.show(file, true);
    this.draw();
    this.editor.goTo(offset);
  }

  draw(): void {
    const { bench, editor } = this;
    const { work: { workspace, embed }, file, showsText, answering } = bench;
    render(heading(bench), byId("heading"));
    render(when(!showsText, () => (isList(file) ? when(!embed, () => listForm(bench)) : scenarioForm(bench))), byId("form"));
    render(when(!embed, () => fileActions(bench)), byId("file-actions"));
    [byId("text").hidden, byId("reference").hidden] = [!showsText, !isRules(file)];
    document.body.classList.toggle("wide", showsText || isList(file));
    if (this.opened !== bench.opened) editor.forget();
    this.opened = bench.opened;
    if (!showsText) return;
    editor.fields = bench.fields(isRules(file) ? workspace.main : file);
    editor.show(file, workspace.files[file]);
    if (this.marked !== answering.problems) editor.mark((this.marked = answering.problems));
  }
}
