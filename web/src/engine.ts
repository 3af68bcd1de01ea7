// The library, in workers. Nothing that a scenario or a rule file says runs on the page's own thread.

import { part } from "./dom";
import { fromBase64 } from "./link";
import type { Ask, Desk } from "./work";

/** The worker's script, which the bundler puts here. */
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
  /** These three are null while the rules forbid the scenario. */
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
  | { change: "own-rules"; system: string };
type Files = { files: Record<string, string> };

interface Jobs {
  catalogue: [object, Catalogue];
  example: [{ path: string }, Files & { main: string }];
  describe: [{ desk: Desk }, Description];
  needed: [{ desk: Desk; others: string[] }, { names: string[] }];
  edit: [{ desk: Desk; edit: Edit }, Files];
  ask: [{ desk: Desk; ask: Ask }, Answer];
  report: [{ desk: Desk; ask: Ask }, Files];
}

/** What a job tells on the way. */
export interface News {
  first?: Answer;
  percent?: number;
  note?: string;
}

export type Reply<Job extends keyof Jobs> = Jobs[Job][1] | { problems: Problem[] };

const packed = new Blob([fromBase64(part("engine").textContent ?? "")]).stream();
const compiled = WebAssembly.compileStreaming(
  new Response(packed.pipeThrough(new DecompressionStream("gzip")), { headers: { "Content-Type": "application/wasm" } }),
);
const script = URL.createObjectURL(new Blob([WORKER], { type: "text/javascript" }));

async function hire(): Promise<Worker> {
  const worker = new Worker(script);
  worker.postMessage(await compiled);
  return worker;
}

/** It does one job at a time. A new one cancels the last, whose reply is then null. */
export class Engine {
  private worker = hire();
  private spare?: Promise<Worker>;
  private settle?: (reply: null) => void;

  cancel(): void {
    if (!this.settle) return;
    this.settle(null);
    this.settle = undefined;
    void this.worker.then((worker) => worker.terminate());
    this.worker = this.spare ?? hire();
    this.spare = hire();
  }

  run<Job extends keyof Jobs>(job: Job, details: Jobs[Job][0], hear?: (news: News) => void): Promise<Reply<Job> | null> {
    this.cancel();
    const request = JSON.stringify({ job, ...details });
    return new Promise((settle, fail) => {
      this.settle = settle;
      this.worker.then((worker) => {
        if (this.settle !== settle) return;
        worker.onmessage = ({ data }: MessageEvent<News & { done?: Reply<Job> }>) => {
          if (this.settle !== settle) return;
          if (!data.done) return hear?.(data);
          this.settle = undefined;
          settle(data.done);
        };
        worker.onerror = (event) => {
          event.preventDefault();
          if (this.settle !== settle) return;
          settle({ problems: [{ message: "the engine stopped, most likely for want of memory", fix: "ask a smaller question" }] });
          this.cancel();
        };
        worker.postMessage(request);
      }, fail);
    });
  }
}
