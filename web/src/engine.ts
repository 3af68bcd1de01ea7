// This module runs the WebAssembly engine in web workers, and defines the messages that pass to and from it.
// Scenarios and rule files never run on the page's own thread, so they cannot hang the page.

import { byId } from "./dom";
import { fromBase64 } from "./link";
import type { Query, Workspace } from "./work";

/** The bundler replaces this constant with the compiled text of worker.ts. */
declare const WORKER: string;

export type Input =
  | { kind: "number"; min: number; max: number; step: number }
  | { kind: "choice" | "set"; options: string[] }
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
}

export interface Description {
  name: string;
  fields: Field[];
  /** The next three fields are null while the rules forbid the scenario. */
  system: string | null;
  figures: [name: string, words: string][] | null;
  outcomes: string[] | null;
}

export interface Problem {
  message: string;
  key?: string | null;
  fix?: string | null;
  notes?: string[];
  file?: string | null;
  from?: number | null;
  to?: number | null;
}

export interface Catalogue {
  systems: { name: string; title: string }[];
  examples: { path: string; name: string }[];
}

export type Answer = Partial<Record<"sentence" | "html" | "csv" | "command" | "trace", string>>;
export type Edit =
  | { change: "set"; key: string; value: string }
  | { change: "add-step" }
  | { change: "remove-step"; number: number }
  | { change: "copy-rules"; system: string };
type Files = { files: Record<string, string> };

/** Each job has a request type and a reply type. They must match `Request` in web/engine/src/lib.rs. */
interface Jobs {
  catalogue: [object, Catalogue];
  example: [{ path: string }, Files & { main: string }];
  describe: [{ workspace: Workspace }, Description];
  dependencies: [{ workspace: Workspace; others: string[] }, { names: string[] }];
  edit: [{ workspace: Workspace; edit: Edit }, Files];
  answer: [{ workspace: Workspace; query: Query }, Answer];
  report: [{ workspace: Workspace; query: Query }, Files];
}

/** A job may send updates before its reply. */
export interface Update {
  preview?: Answer;
  percent?: number;
  note?: string;
}

export type Reply<Job extends keyof Jobs> = Jobs[Job][1] | { problems: Problem[] };

const compressed = new Blob([fromBase64(byId("engine").textContent ?? "")]).stream();
const compiled = WebAssembly.compileStreaming(
  new Response(compressed.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": "application/wasm" } }),
);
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
