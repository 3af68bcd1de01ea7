// This module keeps the user's work in localStorage, and moves all of it in and out as one file.

import { notify } from "./dom";

const PREFIX = "augury:";
const EXPORT_FORMAT = 1;

/** Browsers already hold entries with these field names, so the names must not change. */
export interface KeptWork {
  id: string;
  name: string;
  hash: string;
  time: number;
  /** The answer's sentence tells entries of one name apart. */
  sentence?: string;
}

function isKeptWork(value: unknown): value is KeptWork {
  const { id, name, hash, time, sentence = "" } = Object(value);
  return [id, name, hash, sentence].every((text) => typeof text === "string") && typeof time === "number";
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** Lists the kept work, newest first. */
export function listKeptWork(): KeptWork[] {
  try {
    const ids = Object.keys(localStorage).filter((id) => id.startsWith(PREFIX));
    return ids.map((id) => parsed(localStorage[id])).filter(isKeptWork).sort((a, b) => b.time - a.time);
  } catch {
    return [];
  }
}

const newId = (): string => `${PREFIX}${Date.now()}-${Math.random()}`;

function write(entry: KeptWork): boolean {
  try {
    localStorage.setItem(entry.id, JSON.stringify(entry));
    return true;
  } catch {
    notify("This browser will not keep your work. Download its files before you close the page.");
    return false;
  }
}

/** Replaces an entry. If another tab has changed that since, it starts a new one, so that neither loses its work. */
export function keep(last: KeptWork | null, contents: Pick<KeptWork, "name" | "hash" | "sentence">): KeptWork | null {
  const id = listKeptWork().find(({ id, hash }) => id === last?.id && hash === last.hash)?.id ?? newId();
  const entry = { id, ...contents, time: Date.now() };
  return write(entry) ? entry : last;
}

export function forget({ id }: KeptWork): void {
  localStorage.removeItem(id);
}

export function exported(): string {
  return JSON.stringify({ augury: "kept work", format: EXPORT_FORMAT, entries: listKeptWork() }, null, 1);
}

/** Adds the entries that this browser lacks, and replaces none. It returns a message for the user. */
export function imported(text: string): string {
  const { augury, format, entries } = Object(parsed(text));
  if (format > EXPORT_FORMAT) return "This file was exported by a newer Augury. Open it in the latest workbench.";
  if (augury !== "kept work" || !Array.isArray(entries) || !entries.every(isKeptWork)) return "This file is no work that Augury exported, or it is damaged.";
  const known = new Set(listKeptWork().map(({ hash }) => hash));
  const lacking = entries.filter(({ hash }) => !known.has(hash));
  const added = lacking.filter((entry) => write({ ...entry, id: newId() })).length;
  const room = added < lacking.length ? " This browser has no room for the rest." : "";
  return `Imported ${added} of ${entries.length}; ${entries.length - lacking.length} were here already.${room} They are under Your work.`;
}
