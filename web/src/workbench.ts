// The Workbench class is the page's controller. It holds the open work, and after each change it records the work,
// asks the engine to describe it and to answer its question, and has the page drawn again.

import { Answering } from "./answering";
import { notify } from "./dom";
import { request, type Catalogue, type Description, type Edit, type Field } from "./engine";
import { Recorder } from "./history";
import { defaultQuery } from "./query-defaults";
import { resolve } from "./resolve";
import type { KeptWork } from "./storage";
import { isRules, isSameBox, otherFiles, queryOf, stem, withFiles, withQuery, type Query, type Question, type Typed, type Work } from "./work";

export class Workbench {
  catalogue: Catalogue = { systems: [], examples: [] };
  recorder = new Recorder(null);
  readonly answering = new Answering(() => this.onAnswer());
  /** The left of the page shows this file, as a form or as text. */
  file = "";
  showsText = false;
  /** This counts the works that were opened, so that a view knows when to forget its own state. */
  opened = 0;
  private described = new Map<string, Description>();
  /** These entries are in their files by now, and are shown until the files are described again. */
  private settled: Typed[] = [];
  /** The user is typing in this box, so its value is not yet theirs. */
  private openBox: Typed | null = null;
  private refreshes = 0;

  constructor(public work: Work, readonly draw: () => void) {}

  description(file = this.work.workspace.main): Description | undefined {
    return this.described.get(file);
  }

  fields(file?: string): Field[] {
    return this.description(file)?.fields ?? [];
  }

  get name(): string {
    return this.work.name || this.description()?.name || stem(this.work.workspace.main);
  }

  /** Gives what is typed in a box of the shown file, if that is not yet in its description. */
  typedIn(key: string): Typed["value"] | undefined {
    return [...this.settled, ...this.work.typed].findLast((entry) => isSameBox(entry, { file: this.file, key }))?.value;
  }

  /** Replaces the work with another, of which nothing may stay in sight. */
  open(work: Work, kept: KeptWork | null, isNewVisit: boolean, isEdit = false): void {
    const session = isNewVisit ? undefined : history.state?.session;
    void this.recorder.close();
    [this.recorder, this.described, this.file, this.showsText] = [new Recorder(kept, session), new Map(), work.workspace.main, false];
    this.opened++;
    this.answering.clear();
    this.replace(work, isEdit, isNewVisit);
  }

  /** Goes to an earlier or a later state of the same work. */
  replace(work: Work, isEdit = false, isNewVisit = false): void {
    [this.settled, this.openBox] = [[], null];
    this.set(work, isEdit, isNewVisit);
    if (work.typed.length > 0) this.settle();
  }

  step(direction: "undo" | "redo"): void {
    const work = this.recorder.step(this.work, direction);
    if (work) this.replace(work, true);
  }

  /** Makes a change of the user's. Quick changes of one `control` are undone as one. */
  edit(work: Work, control = ""): void {
    this.set(work, true, this.recorder.beforeEdit(this.work, control));
  }

  /** Makes a change that needs the engine. It is worked out again if the work changes meanwhile. */
  async transform(change: (work: Work) => Promise<Work>, commit = (work: Work) => this.edit(work)): Promise<boolean> {
    const { opened } = this;
    try {
      while (opened === this.opened) {
        const before = this.work;
        const after = await change(before);
        if (before !== this.work) continue;
        commit(after);
        return true;
      }
    } catch (error) {
      notify(`That could not be done: ${(error as Error).message}.`);
    }
    return false;
  }

  type(key: string, value: Typed["value"]): void {
    const entry = { file: this.file, key, value };
    this.openBox = entry;
    this.edit({ ...this.work, typed: [...this.work.typed.filter((other) => !isSameBox(other, entry)), entry] }, key);
  }

  /** Moves what was typed into the files, as far as their keys take it. */
  settle(): Promise<boolean> {
    this.openBox = null;
    if (this.work.typed.length === 0) return Promise.resolve(true);
    const change = async (work: Work) => (await resolve(work, (entry) => entry === this.openBox)).work;
    return this.transform(change, (work) => {
      this.settled.push(...this.work.typed.filter((entry) => !work.typed.includes(entry)));
      this.set(work, false, false);
    });
  }

  async editFile(edit: Edit): Promise<void> {
    const { file } = this;
    let changed: string[] = [];
    const isDone = await this.transform(async (typed) => {
      const { work } = await resolve(typed);
      const { files } = await request("edit", { workspace: work.workspace, file, edit });
      changed = Object.keys(files);
      // The steps are numbered anew, so what was typed in one would land in another.
      const isMoved = ({ key }: Typed) => edit.change === "remove-step" && key.startsWith("step.");
      return { ...withFiles(work, files), typed: work.typed.filter((entry) => !isMoved(entry)) };
    });
    if (isDone && edit.change === "copy-rules") this.show(changed.find(isRules) ?? file);
  }

  /** Shows a file. The form's values reach its text first. */
  show(file: string, showsText = this.showsText && !isRules(this.file)): void {
    const isOther = file !== this.file;
    [this.file, this.showsText] = [file, showsText || isRules(file)];
    void this.settle();
    if (isOther) void this.refresh();
    this.draw();
  }

  /** A question keeps its set-up, and to go to one is no edit. */
  ask(question: Question): void {
    if (question !== this.work.question) this.set({ ...this.work, question }, false, false);
  }

  changeQuery(change: Partial<Query>, control = ""): void {
    this.edit(withQuery(this.work, change), control);
  }

  private set(work: Work, isEdit: boolean, isNewVisit: boolean): void {
    this.work = work;
    if (!Object.hasOwn(work.workspace.files, this.file)) [this.file, this.showsText] = [work.workspace.main, false];
    void this.refresh().catch((error: Error) => {
      this.answering.isInDoubt = false;
      this.answering.refuse([{ message: error.message }]);
    });
    void this.recorder.record(work, () => this.name, isEdit, isNewVisit).then(this.draw);
    this.draw();
  }

  private async refresh(): Promise<void> {
    const [turn, settled] = [++this.refreshes, this.settled.length];
    this.answering.isInDoubt = true;
    const { work, refusals } = await resolve(this.work);
    if (turn !== this.refreshes) return;
    const { workspace, question } = work;
    const needsSetUp = !work.queries[question] && defaultQuery(work, undefined) === null;
    if (refusals.length > 0 && question !== "roll") this.answering.refuse(refusals);
    else if (!needsSetUp) this.answering.ask({ workspace, query: { ...queryOf(work), question } });

    const files = [...new Set([workspace.main, this.file, ...otherFiles(work)])].filter((file) => file === workspace.main || !isRules(file));
    const { described } = await request("describe", { workspace, files });
    if (turn !== this.refreshes) return;
    for (const [file, now] of Object.entries(described)) {
      // While its rules cannot be read, a file keeps the form that it had.
      const last = this.described.get(file);
      this.described.set(file, { ...now, fields: now.fields ?? last?.fields ?? null, figures: now.figures ?? last?.figures ?? null });
    }
    this.settled.splice(0, settled);
    this.answering.isInDoubt = false;
    if (needsSetUp) this.set(withQuery(this.work, defaultQuery(work, this.description()) ?? {}), false, false);
    this.onAnswer();
  }

  private onAnswer(): void {
    const { state, answer } = this.answering;
    if (state === "done") void this.recorder.describe(this.name, answer?.sentence ?? "").then(this.draw);
    this.draw();
  }
}
