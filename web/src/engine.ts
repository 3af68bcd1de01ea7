// This module runs the WebAssembly engine in web workers, and defines the messages that pass to and from it.
// Scenarios and rule files never run on the page's own thread, so they cannot hang the page.

import startBrotli, { decompress } from "brotli-dec-wasm/web";
import { byId } from "./dom";
import { fromBase64 } from "./link";
import type { Query, Question, Rows, Typed, Workspace } from "./work";

/** The bundler replaces this constant with the compiled text of worker.ts. */
declare const WORKER: string;

export type Input =
  | { kind: "number"; min: number; max: number; step: number }
  | { kind: "choice" | "set"; options: string[] }
  | { kind: "rows"; columns: { label: string; offers: string[]; example: string }[]; most: number }
  | { kind: "switch" | "text" };

export interface Field {
  key: string;
  group: string;
  label: string;
  help: string;
  input: Input;
  value: string | null;
  otherwise: string | null;
  matters: boolean;
  rows: Rows;
}

export interface Cells {
  rows: Rows;
  header: number;
  separator: string;
}

export interface Description {
  name: string | null;
  /** This is null while the file cannot be read. */
  fields: Field[] | null;
  population: Rows;
  hasSweep: boolean;
  /** The next two fields are null while the rules forbid the scenario. */
  system: string | null;
  figures: [name: string, words: string][] | null;
  outcomes: string[];
  /** Only a list has cells and rituals. */
  cells: Cells | null;
  rituals: string[];
}

export interface Relation {
  /** These are the files that are read in loading one, which is among them. */
  reads: string[];
  hasCaster: boolean;
  hasRitual: boolean;
}

export interface Problem {
  message: string;
  key?: string | null;
  fix?: string | null;
  notes?: string[];
  file?: string | null;
  from?: number | null;
  to?: number | null;
  /** The problem is with this entry of the form, and not with a file. */
  typed?: Typed;
}

export interface Catalogue {
  systems: { name: string; title: string }[];
  examples: { path: string; name: string }[];
}

export interface Answer extends Partial<Record<"sentence" | "html" | "csv" | "command" | "trace", string | null>> {
  /** A tuning or a conversion gives a new file. */
  result?: [name: string, text: string] | null;
}

export type Edit =
  | { change: "add-step" }
  | { change: "remove-step"; number: number }
  | { change: "add-member" | "remove-member"; name: string }
  | { change: "copy-rules"; system: string };
type Files = { files: Record<string, string> };
export type Asking = { workspace: Workspace; query: Query & { question: Question } };

/** Each job has a request type and a reply type. They must match `Request` in web/engine/src/lib.rs. */
interface Jobs {
  catalogue: [object, Catalogue];
  example: [{ path: string }, Files & { main: string; with?: string[] }];
  caster: [{ system: string }, { text: string }];
  sheets: [{ bytes: string }, { sheets: [name: string, text: string][] }];
  describe: [{ workspace: Workspace; files: string[] }, { described: Record<string, Description> }];
  relations: [{ workspace: Workspace; files: string[] }, { relations: Record<string, Relation> }];
  apply: [{ workspace: Workspace; typed: Typed[] }, Files & { refusals: Problem[][] }];
  edit: [{ workspace: Workspace; file: string; edit: Edit }, Files];
  answer: [Asking, Answer];
  report: [Asking, Files];
  "keys-that-matter": [Asking, { keys: string[] }];
}

/** A job may send updates before its reply. */
export interface Update {
  preview?: Answer;
  percent?: number;
  note?: string;
}

export type Reply<Job extends keyof Jobs> = Jobs[Job][1] | { problems: Problem[] };

/** The engine is packed with Brotli, which is a fifth smaller than what every browser can unpack by itself. */
async function compile(): Promise<WebAssembly.Module> {
  const bytesOf = (id: string) => fromBase64(byId(id).textContent ?? "");
  await startBrotli({ module_or_path: bytesOf("brotli") });
  return WebAssembly.compile(decompress(bytesOf("engine")) as Uint8Array<ArrayBuffer>);
}

const compiled = compile();
const script = URL.createObjectURL(new Blob([WORKER], { type: "text/javascript" }));

async function startWorker(): Promise<Worker> {
  const worker = new Worker(script);
  worker.postMessage(await compiled);
  return worker;
}

/** An engine runs one job at a time. Starting a job cancels the previous one, whose reply is then null. */
export class Engine {
  private worker = startWorker();
  /** Cancelling a job terminates its worker, so a spare one is started ahead of time. */
  private spare?: Promise<Worker>;
  private resolve?: (reply: null) => void;

  cancel(): void {
    if (!this.resolve) return;
    this.resolve(null);
    this.resolve = undefined;
    void this.worker.then((worker) => worker.terminate());
    this.worker = this.spare ?? startWorker();
    this.spare = startWorker();
  }

  run<Job extends keyof Jobs>(job: Job, details: Jobs[Job][0], onUpdate?: (news: Update) => void): Promise<Reply<Job> | null> {
    this.cancel();
    const request = JSON.stringify({ job, ...details });
    return new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.worker.then((worker) => {
        if (this.resolve !== resolve) return;
        worker.onmessage = ({ data }: MessageEvent<Update & { done?: Reply<Job> }>) => {
          if (this.resolve !== resolve) return;
          if (!data.done) return onUpdate?.(data);
          this.resolve = undefined;
          resolve(data.done);
        };
        worker.onerror = (event) => {
          event.preventDefault();
          if (this.resolve !== resolve) return;
          resolve({ problems: [{ message: "the engine stopped, most likely for want of memory", fix: "ask a smaller question" }] });
          this.cancel();
        };
        worker.postMessage(request);
      }, reject);
    });
  }
}

const quickEngine = new Engine();
let queue: Promise<unknown> = Promise.resolve();

/** Runs a short job on an engine of its own, in turn, so that reading and editing files never waits for a long answer. */
export function request<Job extends keyof Jobs>(job: Job, details: Jobs[Job][0]): Promise<Jobs[Job][1]> {
  const done = queue.then(async () => {
    const reply = await quickEngine.run(job, details);
    if (!reply || "problems" in reply) throw new Error(reply?.problems[0].message);
    return reply;
  });
  queue = done.catch(() => null);
  return done;
}
