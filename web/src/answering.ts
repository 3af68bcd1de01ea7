// This module gets the answer to one question at a time, and knows whether the answer on show is current.

import { notify } from "./dom";
import { Engine, type Answer, type Asking, type Problem, type Update } from "./engine";
import { downloadAll } from "./export";
import { isList } from "./work";

/**
 * While the state is "working" or "stale", the answer on show is to an earlier question.
 * A preview is a current answer whose full sample is still running, or was stopped.
 */
export type State = "working" | "preview" | "done" | "stale";

/** Says what a question still needs before it can be asked. */
function lacking({ workspace, query }: Asking): string | null {
  const casters = isList(workspace.main) ? Math.max(workspace.with.length, 1) : 1;
  if (query.question === "convert" && query.characters.filter(Boolean).length < casters) return "choose above who each caster is in the other system";
  return query.question === "roll" && query.dice.trim() === "" ? "type a roll above, such as 2d6+3" : null;
}

export class Answering {
  answer: Answer | null = null;
  problems: Problem[] = [];
  notes: string[] = [];
  percent: number | null = null;
  isRunning = false;
  isStopped = false;
  /** The work has changed, and the form or the question may not yet have followed. */
  isInDoubt = true;
  /** This is the state of `asking`, which the work may have left behind. */
  private ownState: State = "working";
  private asking: Asking | null = null;
  private asked = "";
  private readonly engine = new Engine();

  constructor(private readonly onChange: () => void) {}

  get state(): State {
    return this.isInDoubt ? "working" : this.ownState;
  }

  clear(): void {
    this.refuse([]);
    [this.answer, this.ownState] = [null, "working"];
  }

  refuse(problems: Problem[]): void {
    this.engine.cancel();
    Object.assign(this, { problems, notes: [], asking: null, asked: "", ownState: "stale", isRunning: false, isStopped: false });
    this.onChange();
  }

  ask(asking: Asking): void {
    const [asked, lack] = [JSON.stringify(asking), lacking(asking)];
    if (lack) return this.refuse([{ message: lack }]);
    if (asked === this.asked) return;
    [this.asking, this.asked] = [asking, asked];
    void this.run();
  }

  stop(): void {
    this.engine.cancel();
    [this.isRunning, this.isStopped] = [false, this.ownState !== "done"];
    if (this.ownState === "working") this.ownState = "stale";
    this.onChange();
  }

  async run(): Promise<void> {
    if (!this.asking) return;
    Object.assign(this, { ownState: "working", notes: [], percent: null, isRunning: true, isStopped: false });
    this.onChange();
    const reply = await this.engine.run("answer", this.asking, (update) => this.hear(update));
    if (!reply) return;
    this.isRunning = false;
    if ("problems" in reply) [this.problems, this.ownState] = [reply.problems, "stale"];
    else [this.answer, this.problems, this.ownState] = [reply, [], "done"];
    this.onChange();
  }

  async downloadReport(): Promise<void> {
    if (!this.asking) return;
    [this.isRunning, this.percent] = [true, null];
    this.onChange();
    const reply = await this.engine.run("report", this.asking, (update) => this.hear(update));
    if (!reply) return;
    this.isRunning = false;
    if ("files" in reply) downloadAll("report.zip", reply.files);
    else notify(reply.problems[0].message);
    this.onChange();
  }

  private hear({ preview, percent, note }: Update): void {
    if (preview) [this.answer, this.problems, this.ownState] = [preview, [], "preview"];
    if (note && !this.notes.includes(note)) this.notes.push(note);
    this.percent = percent ?? this.percent;
    this.onChange();
  }
}
