// The Workbench class is the page's controller. It holds the open work, and after each change it saves the work,
// asks the engine for a new answer, and redraws the forms and the editor.

import * as answer from "./answer";
import { button, byId, notify, replaceContent, tabs, type Choice } from "./dom";
import { Editor } from "./editor";
import { Engine, type Answer, type Catalogue, type Description, type Edit, type Problem, type Update } from "./engine";
import { copy, download, downloadAll } from "./export";
import { showMenu } from "./open";
import { showQueryForm } from "./query-form";
import { markFields, resetLayout, showForm } from "./scenario-form";
import { linkTo } from "./share";
import { deleteCurrentSave, isSaved, recordWork } from "./storage";
import { baseName, isRules, isScenario, type Query, type Work, type Workspace } from "./work";

const EMPTY_DESCRIPTION: Description = { name: "", fields: [], system: null, figures: null, outcomes: null };

export class Workbench {
  description = EMPTY_DESCRIPTION;
  catalogue: Catalogue = { systems: [], examples: [] };
  /** This names the file in the text editor, and is null while the form is shown. */
  private file: string | null = null;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly editor = new Editor((file, text) => this.change({ files: { ...this.work.workspace.files, [file]: text } }));

  /**
   * There are two engines, so that reading and editing files never waits for a long answer.
   * Any change cancels the job of `answerEngine`, whereas the jobs of `editEngine` are queued.
   */
  constructor(public work: Work, private readonly answerEngine: Engine, private readonly editEngine: Engine) {
    byId("stop").onclick = () => {
      answerEngine.cancel();
      answer.showStopped();
    };
  }

  /** Replaces the open work without saving it, as when the user opens an example or presses Back. */
  show(work: Work): void {
    if (work.workspace.main !== this.work.workspace.main || String(work.embed) !== String(this.work.embed)) {
      resetLayout();
      this.description = EMPTY_DESCRIPTION;
      this.file &&= work.workspace.main;
    }
    // The form does not update a box that has the focus, so the box must lose the focus first.
    if (document.activeElement?.matches("#form input")) (document.activeElement as HTMLElement).blur();
    this.work = work;
    document.body.classList.toggle("embed", work.embed !== null);
    this.refresh(true);
  }

  change(workspace: Partial<Workspace>): void {
    this.work = { ...this.work, workspace: { ...this.work.workspace, ...workspace } };
    this.persist();
    this.refresh(true);
  }

  /** Returns the work with only the files that its answer reads, because the others may be private. */
  async shareable(): Promise<Work> {
    const { workspace, query, embed } = this.work;
    const rivals = query.question === "compare" ? query.rivals : [];
    const reply = await this.enqueue(() => this.editEngine.run("dependencies", { workspace, others: rivals.map(({ file }) => file) }));
    const needed = new Set([workspace.main, ...(reply && "names" in reply ? reply.names : [])]);
    const files = Object.fromEntries(Object.entries(workspace.files).filter(([name]) => needed.has(name)));
    return { workspace: { ...workspace, files }, query: { ...query, rivals }, embed };
  }

  private persist(): void {
    void recordWork(this.work, this.shareable(), this.description.name || baseName(this.work.workspace.main), true).then(() => {
      showMenu(this.catalogue);
      this.showActions();
    });
  }

  private changeQuery(change: Partial<Query>, isTyped = false): void {
    this.work = { ...this.work, query: { ...this.work.query, ...change } };
    this.persist();
    if (!isTyped) this.showQueryForm();
    this.refresh(false);
  }

  /** Edits are queued, because each starts from the text that the previous one left. */
  private edit(edit: Edit): void {
    this.answerEngine.cancel();
    answer.showWorking();
    this.enqueue(async () => {
      const { workspace } = this.work;
      const reply = await this.editEngine.run("edit", { workspace, edit });
      if (!reply || workspace !== this.work.workspace) return;
      if ("problems" in reply) {
        this.answerEngine.cancel();
        return this.showProblems(reply.problems);
      }
      if (edit.change === "remove-step") resetLayout();
      this.change({ files: { ...workspace.files, ...reply.files } });
      if (edit.change === "copy-rules") this.showFile(Object.keys(reply.files).find(isRules) ?? null, 0);
    });
  }

  enqueue<Result>(job: () => Promise<Result>): Promise<Result> {
    const done = this.queue.then(job);
    this.queue = done.catch(() => null);
    return done;
  }

  private refresh(hasNewFiles: boolean): void {
    void this.answer();
    if (this.work.embed) void this.shareable().then((work) => linkTo({ ...work, embed: null })).then((href) => (byId<HTMLAnchorElement>("open-full").href = href));
    if (!hasNewFiles) return;
    this.showFile(this.file);
    const { workspace } = this.work;
    void this.enqueue(async () => {
      const reply = workspace === this.work.workspace ? await this.editEngine.run("describe", { workspace }) : null;
      if (!reply || workspace !== this.work.workspace) return;
      // While the text has errors, the form keeps its last valid fields.
      if (!("problems" in reply)) this.description = { ...reply, figures: reply.figures ?? this.description.figures };
      this.editor.fields = this.description.fields;
      byId("name").textContent = (isScenario(workspace.main) && this.description.name) || baseName(workspace.main);
      document.title = `${byId("name").textContent} · Augury`;
      showForm(this.work, this.description.fields, { edit: (edit) => this.edit(edit), setCasters: (casters) => this.change({ with: casters }) });
      this.showChoices();
    });
  }

  private async answer(): Promise<void> {
    const { workspace, query, embed } = this.work;
    answer.showWorking();
    const show = (shown: Answer, isFinal: boolean) => {
      markFields([]);
      this.editor.mark([]);
      answer.showAnswer(shown, isFinal, embed !== null);
    };
    const onUpdate = ({ preview, percent, note }: Update) => {
      if (preview) show(preview, false);
      if (percent) answer.showProgress(percent);
      if (note) answer.showNote(note);
    };
    const reply = await this.answerEngine.run("answer", { workspace, query }, onUpdate);
    if (!reply) return;
    if ("problems" in reply) return this.showProblems(reply.problems);
    this.showAnswerActions(reply);
    show(reply, true);
  }

  private showProblems(problems: Problem[]): void {
    markFields(problems);
    this.editor.mark(problems);
    answer.showProblems(problems, this.work.workspace.files, (file, offset) => this.showFile(file, offset));
  }

  private showQueryForm(): void {
    const addExample = async (path: string) => {
      const reply = path in this.work.workspace.files ? null : await this.enqueue(() => this.editEngine.run("example", { path }));
      if (reply && "files" in reply) this.change({ files: { ...reply.files, ...this.work.workspace.files } });
    };
    const { description, catalogue } = this;
    showQueryForm(() => this.work, { description, catalogue, addExample, changeQuery: (change, isTyped) => this.changeQuery(change, isTyped) });
  }

  private showFile(wanted: string | null, offset?: number): void {
    const { workspace, embed } = this.work;
    const file = wanted === null || embed ? null : Object.hasOwn(workspace.files, wanted) ? wanted : workspace.main;
    this.file = file;
    [byId("form").hidden, byId("text").hidden] = [file !== null, file === null];
    tabs(byId("views"), [["form", "Form"], ["text", "Text"]], file === null ? "form" : "text", (view) => this.showFile(view === "text" ? workspace.main : null));
    if (file === null) return;
    tabs(byId("file-tabs"), Object.keys(workspace.files).map((path): Choice => [path, baseName(path)]), file, (path) => this.showFile(path));
    this.editor.show(file, workspace.files[file]);
    if (offset !== undefined) this.editor.goTo(offset);
  }

  showChoices(): void {
    this.showQueryForm();
    this.showActions();
  }

  private showActions(): void {
    const { system } = this.description;
    const isEditable = isScenario(this.work.workspace.main);
    const action = (id: string, text: string, act: () => void) => Object.assign(button(text, act), { id });
    const removeSave = () => {
      deleteCurrentSave();
      showMenu(this.catalogue);
      this.showActions();
    };
    const isBuiltIn = this.catalogue.systems.some(({ name }) => name === system);
    replaceContent(byId("scenario-actions"), [
      isEditable && action("add-step", "Add a campaign step", () => this.edit({ change: "add-step" })),
      isEditable && isBuiltIn && system && action("own-rules", "Change the rules", () => this.edit({ change: "copy-rules", system })),
      action("save-scenario", "Download the scenario", () => downloadAll("scenario.zip", this.work.workspace.files)),
      isSaved() && action("forget", "Remove from your work", removeSave),
    ]);
  }

  private showAnswerActions(final: Answer): void {
    const { csv, command, trace } = final;
    const report = async () => {
      answer.showWorking();
      const reply = await this.answerEngine.run("report", this.work, ({ percent }) => percent && answer.showProgress(percent));
      if (!reply) return;
      if ("files" in reply) downloadAll("report.zip", reply.files);
      else notify(reply.problems[0].message);
      answer.showAnswer(final, true, false);
    };
    replaceContent(byId("answer-actions"), [
      csv !== undefined && button("Download CSV", () => download(`${this.work.query.question}.csv`, csv)),
      csv !== undefined && button("Download the report", report),
      command !== undefined && button("Copy the command", () => copy("The command", command)),
      trace !== undefined && button("Copy the trace", () => copy("The trace", trace)),
    ]);
  }
}
