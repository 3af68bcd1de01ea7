// The work that is open, and all that follows from a change to it.

import * as answer from "./answer";
import { button, notify, part, refill, tabs, type Choice } from "./dom";
import { Editor } from "./editor";
import { Engine, type Answer, type Catalogue, type Description, type Edit, type News, type Problem } from "./engine";
import { forgetLayout, markFields, showForm } from "./form";
import { forget, isKept, record } from "./keeping";
import { showMenu } from "./opening";
import { showQuestion } from "./questions";
import { copy, save, saveAll } from "./saving";
import { linkTo } from "./sharing";
import { isRules, isScenario, nameOf, type Ask, type Desk, type Work } from "./work";

const NOTHING: Description = { name: "", fields: [], system: null, figures: null, outcomes: null };

export class Bench {
  description = NOTHING;
  catalogue: Catalogue = { systems: [], examples: [] };
  /** The file in the editor, or null for the form. */
  private file: string | null = null;
  private edits: Promise<unknown> = Promise.resolve();
  private readonly editor = new Editor((file, text) => this.change({ files: { ...this.work.desk.files, [file]: text } }));

  /** The player answers, and is cancelled by any change. The clerk reads and edits, and is never kept waiting by it. */
  constructor(public work: Work, private readonly player: Engine, private readonly clerk: Engine) {
    part("stop").onclick = () => {
      player.cancel();
      answer.showStopped();
    };
  }

  /** Other work altogether, or an earlier state of this. */
  show(work: Work): void {
    if (work.desk.main !== this.work.desk.main || String(work.embed) !== String(this.work.embed)) {
      forgetLayout();
      this.description = NOTHING;
      this.file &&= work.desk.main;
    }
    // The form leaves alone a box that is being typed in.
    if (document.activeElement?.matches("#form input")) (document.activeElement as HTMLElement).blur();
    this.work = work;
    document.body.classList.toggle("embed", work.embed !== null);
    this.refresh(true);
  }

  change(desk: Partial<Desk>): void {
    this.work = { ...this.work, desk: { ...this.work.desk, ...desk } };
    this.keep();
    this.refresh(true);
  }

  /** The work with only the files that its answer reads. Others may be private. */
  async shareable(): Promise<Work> {
    const { desk, ask, embed } = this.work;
    const rivals = ask.question === "compare" ? ask.rivals : [];
    const reply = await this.inTurn(() => this.clerk.run("needed", { desk, others: rivals.map(({ file }) => file) }));
    const needed = new Set([desk.main, ...(reply && "names" in reply ? reply.names : [])]);
    const files = Object.fromEntries(Object.entries(desk.files).filter(([name]) => needed.has(name)));
    return { desk: { ...desk, files }, ask: { ...ask, rivals }, embed };
  }

  private keep(): void {
    void record(this.work, this.shareable(), this.description.name || nameOf(this.work.desk.main), true).then(() => {
      showMenu(this.catalogue);
      this.showActions();
    });
  }

  private ask(change: Partial<Ask>, isTyped = false): void {
    this.work = { ...this.work, ask: { ...this.work.ask, ...change } };
    this.keep();
    if (!isTyped) this.showQuestion();
    this.refresh(false);
  }

  /** Edits wait for each other, since each starts from the text that the last one left. */
  private edit(edit: Edit): void {
    this.player.cancel();
    answer.showWorking();
    this.inTurn(async () => {
      const { desk } = this.work;
      const reply = await this.clerk.run("edit", { desk, edit });
      if (!reply || desk !== this.work.desk) return;
      if ("problems" in reply) {
        this.player.cancel();
        return this.showProblems(reply.problems);
      }
      if (edit.change === "remove-step") forgetLayout();
      this.change({ files: { ...desk.files, ...reply.files } });
      if (edit.change === "own-rules") this.showFile(Object.keys(reply.files).find(isRules) ?? null, 0);
    });
  }

  inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
    const done = this.edits.then(job);
    this.edits = done.catch(() => null);
    return done;
  }

  private refresh(hasNewFiles: boolean): void {
    void this.answer();
    if (this.work.embed) void this.shareable().then((work) => linkTo({ ...work, embed: null })).then((href) => (part<HTMLAnchorElement>("whole").href = href));
    if (!hasNewFiles) return;
    this.showFile(this.file);
    const { desk } = this.work;
    void this.inTurn(async () => {
      const reply = desk === this.work.desk ? await this.clerk.run("describe", { desk }) : null;
      if (!reply || desk !== this.work.desk) return;
      // While the text is wrong, the last form stays.
      if (!("problems" in reply)) this.description = { ...reply, figures: reply.figures ?? this.description.figures };
      this.editor.fields = this.description.fields;
      part("name").textContent = (isScenario(desk.main) && this.description.name) || nameOf(desk.main);
      document.title = `${part("name").textContent} · Augury`;
      showForm(this.work, this.description.fields, { edit: (edit) => this.edit(edit), playFor: (casters) => this.change({ with: casters }) });
      this.showChoices();
    });
  }

  private async answer(): Promise<void> {
    const { desk, ask, embed } = this.work;
    answer.showWorking();
    const show = (shown: Answer, isFinal: boolean) => {
      markFields([]);
      this.editor.mark([]);
      answer.showAnswer(shown, isFinal, embed !== null);
    };
    const hear = ({ first, percent, note }: News) => {
      if (first) show(first, false);
      if (percent) answer.showProgress(percent);
      if (note) answer.showNote(note);
    };
    const reply = await this.player.run("ask", { desk, ask }, hear);
    if (!reply) return;
    if ("problems" in reply) return this.showProblems(reply.problems);
    this.showAnswerActions(reply);
    show(reply, true);
  }

  private showProblems(problems: Problem[]): void {
    markFields(problems);
    this.editor.mark(problems);
    answer.showProblems(problems, this.work.desk.files, (file, place) => this.showFile(file, place));
  }

  private showQuestion(): void {
    const bring = async (path: string) => {
      const reply = path in this.work.desk.files ? null : await this.inTurn(() => this.clerk.run("example", { path }));
      if (reply && "files" in reply) this.change({ files: { ...reply.files, ...this.work.desk.files } });
    };
    const { description, catalogue } = this;
    showQuestion(() => this.work, { description, catalogue, bring, ask: (change, isTyped) => this.ask(change, isTyped) });
  }

  private showFile(wanted: string | null, place?: number): void {
    const { desk, embed } = this.work;
    const file = wanted === null || embed ? null : Object.hasOwn(desk.files, wanted) ? wanted : desk.main;
    this.file = file;
    [part("form").hidden, part("text").hidden] = [file !== null, file === null];
    tabs(part("views"), [["form", "Form"], ["text", "Text"]], file === null ? "form" : "text", (view) => this.showFile(view === "text" ? desk.main : null));
    if (file === null) return;
    tabs(part("file-tabs"), Object.keys(desk.files).map((path): Choice => [path, nameOf(path)]), file, (path) => this.showFile(path));
    this.editor.show(file, desk.files[file]);
    if (place !== undefined) this.editor.goTo(place);
  }

  showChoices(): void {
    this.showQuestion();
    this.showActions();
  }

  private showActions(): void {
    const { system } = this.description;
    const isEditable = isScenario(this.work.desk.main);
    const action = (id: string, text: string, act: () => void) => Object.assign(button(text, act), { id });
    const forgetIt = () => {
      forget();
      showMenu(this.catalogue);
      this.showActions();
    };
    const isBuiltIn = this.catalogue.systems.some(({ name }) => name === system);
    refill(part("scenario-actions"), [
      isEditable && action("add-step", "Add a campaign step", () => this.edit({ change: "add-step" })),
      isEditable && isBuiltIn && system && action("own-rules", "Change the rules", () => this.edit({ change: "own-rules", system })),
      action("save-scenario", "Download the scenario", () => saveAll("scenario.zip", this.work.desk.files)),
      isKept() && action("forget", "Remove from your work", forgetIt),
    ]);
  }

  private showAnswerActions(final: Answer): void {
    const { csv, command, trace } = final;
    const report = async () => {
      answer.showWorking();
      const reply = await this.player.run("report", this.work, ({ percent }) => percent && answer.showProgress(percent));
      if (!reply) return;
      if ("files" in reply) saveAll("report.zip", reply.files);
      else notify(reply.problems[0].message);
      answer.showAnswer(final, true, false);
    };
    refill(part("answer-actions"), [
      csv !== undefined && button("Download CSV", () => save(`${this.work.ask.question}.csv`, csv)),
      csv !== undefined && button("Download the report", report),
      command !== undefined && button("Copy the command", () => copy("The command", command)),
      trace !== undefined && button("Copy the trace", () => copy("The trace", trace)),
    ]);
  }
}
