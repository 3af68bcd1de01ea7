// The address and Back, and the user's own work in the browser's storage.

import { notify } from "./dom";
import { toHash } from "./link";
import type { Work } from "./work";

const PREFIX = "augury:";
/** Edits closer together than this are one step of Back. */
const BURST_MS = 1000;

export interface Kept {
  id: string;
  name: string;
  hash: string;
  time: number;
}

/** Which kept work this tab's edits go to, and what it last put there. A link or an example has none until it is edited. */
let own: Kept | null = null;
let lastEdit = -Infinity;
let turn: Promise<unknown> = Promise.resolve();

/** The latest first. */
export function allKept(): Kept[] {
  try {
    const ids = Object.keys(localStorage).filter((id) => id.startsWith(PREFIX));
    return ids.map((id): Kept => JSON.parse(localStorage[id])).sort((a, b) => b.time - a.time);
  } catch {
    return [];
  }
}

export function resume(kept: Kept | null): void {
  own = kept;
}

export const isKept = (): boolean => own !== null;

export function forget(): void {
  if (own) localStorage.removeItem(own.id);
  own = null;
}

function keep(name: string, hash: string): void {
  // If another tab has changed it since, both are kept.
  const id = allKept().find(({ id, hash }) => id === own?.id && hash === own.hash)?.id ?? `${PREFIX}${Date.now()}-${Math.random()}`;
  own = { id, name, hash, time: Date.now() };
  try {
    localStorage.setItem(id, JSON.stringify(own));
  } catch {
    notify("This browser will not keep your work. Bookmark the page, or download the scenario, before you close it.");
  }
}

/** All of the work that this entry of the tab's history stands for, or else the link that was followed. */
export function currentHash(): string {
  return typeof history.state === "string" ? history.state : location.hash;
}

/**
 * Puts the work in the tab's history. People pass on the address, so that holds only the shareable part.
 * With a name it is an edit, and is kept too.
 */
export function record(work: Work, shareable: Promise<Work>, name: string | null, mayGoBack: boolean): Promise<unknown> {
  const isBurst = name !== null && performance.now() - lastEdit < BURST_MS;
  lastEdit = name === null ? -Infinity : performance.now();
  const hash = toHash(work);
  turn = turn.then(async () => {
    if (name !== null && !work.embed) keep(name, await hash);
    history[mayGoBack && !isBurst && !work.embed ? "pushState" : "replaceState"](await hash, "", await toHash(await shareable));
  }).catch(() => notify("The address could not be brought up to date. Share… has the link."));
  return turn;
}
