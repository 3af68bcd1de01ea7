// This module records work as it changes: for Undo, in the browser's kept work, and in the tab's history and address.

import { notify } from "./dom";
import { toHash, toLinkHash } from "./link";
import { shareable } from "./resolve";
import { keep, listKeptWork, type KeptWork } from "./storage";
import type { Work } from "./work";

/** Edits of one control that are closer together than this are undone as one. */
const BURST_MS = 1500;
const MAX_UNDO = 200;

/** An entry of the tab's history holds the whole work, where the address has only what may be passed on. */
export interface Visit {
  hash: string;
  /** All entries of one piece of work have the same number here, from when it was opened. */
  session: number;
}

export class Recorder {
  past: Work[] = [];
  future: Work[] = [];
  private lastEdit = { control: "", time: -Infinity };
  private queue: Promise<unknown> = Promise.resolve();
  private latest: Work | null = null;

  /** `kept` is null for a link or an example that has not been edited. */
  constructor(public kept: KeptWork | null, readonly session = Math.random()) {}

  /** Notes the work before an edit, and says whether that edit is a step of its own. */
  beforeEdit(work: Work, control: string): boolean {
    const isBurst = control !== "" && control === this.lastEdit.control && performance.now() - this.lastEdit.time < BURST_MS;
    this.lastEdit = { control, time: performance.now() };
    if (!isBurst) this.past = [...this.past.slice(-MAX_UNDO), work];
    this.future = [];
    return !isBurst;
  }

  /** Gives the work before the last edit, or after the last that was undone. */
  step(work: Work, direction: "undo" | "redo"): Work | undefined {
    const [from, to] = direction === "undo" ? [this.past, this.future] : [this.future, this.past];
    this.lastEdit.control = "";
    if (from.length > 0) to.push(work);
    return from.pop();
  }

  /** Only an edit makes an entry of kept work. Any change brings one that is there up to date. */
  record(work: Work, name: () => string, isEdit: boolean, isNewVisit: boolean): Promise<unknown> {
    this.latest = work;
    this.queue = this.queue.then(async () => {
      if (work.embed || (work !== this.latest && !isNewVisit && (this.kept || !isEdit))) return;
      const hash = await toHash(work);
      if (this.kept ? this.kept.hash !== hash : isEdit) this.kept = keep(this.kept, { name: name(), hash, sentence: this.kept?.sentence });
      const [address, visit]: [string | null, Visit] = [await toLinkHash(await shareable(work)), { hash, session: this.session }];
      if (this.latest) history[isNewVisit ? "pushState" : "replaceState"](visit, "", address ?? "#");
    }).catch(() => notify("The address could not be brought up to date. Share… has the link."));
    return this.queue;
  }

  /** Gives the kept work its name and its answer's sentence, which are known only after it was kept. */
  describe(name: string, sentence: string): Promise<unknown> {
    this.queue = this.queue.then(() => {
      const isOurs = listKeptWork().some(({ id, hash }) => id === this.kept?.id && hash === this.kept.hash);
      if (this.kept && isOurs && (this.kept.name !== name || this.kept.sentence !== sentence)) this.kept = keep(this.kept, { name, hash: this.kept.hash, sentence });
    });
    return this.queue;
  }

  /** Keeps what is still queued out of the tab's history, which has moved on. */
  close(): Promise<unknown> {
    this.latest = null;
    return this.queue;
  }
}
