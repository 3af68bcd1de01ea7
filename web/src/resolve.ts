// This module asks the engine what some work comes to: its files with what is typed, and the part that may be passed on.

import { request, type Problem } from "./engine";
import { isList, otherFiles, queryOf, withFiles, withWorkspace, type Typed, type Work } from "./work";

export interface Resolved {
  /** The files of this work have all that their keys take, and only the rest is still typed. */
  work: Work;
  refusals: Problem[];
}

/** Lays what is typed over the files, apart from the entries that are `held` back. */
export async function resolve(work: Work, held: (typed: Typed) => boolean = () => false): Promise<Resolved> {
  const typed = work.typed.filter((entry) => !held(entry));
  if (typed.length === 0) return { work, refusals: [] };
  const { files, refusals } = await request("apply", { workspace: work.workspace, typed });
  const isLeft = (entry: Typed) => held(entry) || refusals[typed.indexOf(entry)].length > 0;
  return {
    work: { ...withFiles(work, files), typed: work.typed.filter(isLeft) },
    refusals: refusals.flatMap((problems, index) => problems.map((problem) => ({ ...problem, key: typed[index].key, file: null, typed: typed[index] }))),
  };
}

/** Returns the work with only its question and the files that its answer reads, because the rest may be private. */
export async function shareable(whole: Work): Promise<Work> {
  const { work } = await resolve(whole);
  const { workspace, question } = work;
  const roots = [workspace.main, ...(isList(workspace.main) ? workspace.with : []), ...otherFiles(work)];
  const { relations } = await request("relations", { workspace, files: roots });
  const needed = new Set([...roots, ...Object.values(relations).flatMap(({ reads }) => reads)]);
  const files = Object.fromEntries(Object.entries(workspace.files).filter(([name]) => needed.has(name)));
  return { ...withWorkspace(work, { files }), typed: work.typed.filter(({ file }) => needed.has(file)), queries: { [question]: queryOf(work) } };
}
