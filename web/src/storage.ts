// This module saves the user's work in localStorage, and records it in the tab's history so that Back undoes an edit.

import { notify } from "./dom";
import { toHash } from "./link";
import type { Work } from "./work";

const PREFIX = "augury:";
/** Edits that are closer together than this share one history entry. */
const BURST_MS = 1000;

/** Browsers already hold entries with these field names, so the names must not change. */
export interface SavedWork {
  id: string;
  name: string;
  hash: string;
  time: number;
}

/** This tab's edits are saved to this entry. It is null for a link or an example that has not been edited. */
let currentSave: SavedWork | null = null;
let lastEdit = -Infinity;
let queue: Promise<unknown> = Promise.resolve();

/** Lists the saved work, newest first. */
export function listSavedWork(): SavedWork[] {
  try {
    const ids = Object.keys(localStorage).filter((id) => id.startsWith(PREFIX));
    return ids.map((id): SavedWork => JSON.parse(localStorage[id])).sort((a, b) => b.time - a.time);
  } catch {
    return [];
  }
}

export function setCurrentSave(saved: SavedWork | null): void {
  currentSave = saved;
}

export const isSaved = (): boolean => currentSave !== null;

export function deleteCurrentSave(): void {
  if (currentSave) localStorage.removeItem(currentSave.id);
  currentSave = null;
}

function writeSave(name: string, hash: string): void {
  // If another tab has changed the entry since, this tab starts a new one, so that neither loses its work.
  const id = listSavedWork().find(({ id, hash }) => id === currentSave?.id && hash === currentSave.hash)?.id ?? `${PREFIX}${Date.now()}-${Math.random()}`;
  currentSave = { id, name, hash, time: Date.now() };
  try {
    localStorage.setItem(id, JSON.stringify(currentSave));
  } catch {
    notify("This browser will not keep your work. Bookmark the page, or download the scenario, before you close it.");
  }
}

/** Returns the hash of the whole work from the history entry or, if a link was just followed, the hash in the address. */
export function currentHash(): string {
  return typeof history.state === "string" ? history.state : location.hash;
}

/**
 * Records the work in the tab's history. The address gets only the shareable part, because people pass it on.
 * A `name` marks the change as an edit, which is also saved in localStorage under that name.
 */
export function recordWork(work: Work, shareable: Promise<Work>, name: string | null, mayGoBack: boolean): Promise<unknown> {
  const isBurst = name !== null && performance.now() - lastEdit < BURST_MS;
  lastEdit = name === null ? -Infinity : performance.now();
  const hash = toHash(work);
  queue = queue.then(async () => {
    if (name !== null && !work.embed) writeSave(name, await hash);
    history[mayGoBack && !isBurst && !work.embed ? "pushState" : "replaceState"](await hash, "", await toHash(await shareable));
  }).catch(() => notify("The address could not be brought up to date. Share… has the link."));
  return queue;
}
