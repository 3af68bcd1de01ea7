// This module adds, renames and removes the files of some work. It asks the engine how they relate, and never guesses.

import type { Choice } from "./controls";
import { request } from "./engine";
import { MAX_KEPT_BYTES, fromHash } from "./link";
import { resolve, shareable } from "./resolve";
import { listKeptWork } from "./storage";
import { baseName, freeName, isList, isRules, isScenario, stem, withAForm, withFiles, withWorkspace, type Work } from "./work";
import type { Workbench } from "./workbench";

/** Gives what can be the other side of a question: the work's files first, then other work, and then what is built in. */
export function fileChoices({ work, catalogue, recorder }: Workbench, role: "rival" | "caster"): Choice[] {
  const { files, main } = work.workspace;
  const isOfItsKind = role === "rival" && isList(main) ? isList : isScenario;
  const own = Object.keys(files).filter((file) => file !== main && isOfItsKind(file)).map((file): Choice => [file, file]);
  if (role === "caster") return [...own, ...catalogue.systems.map(({ name, title }): Choice => [`caster:${name}`, `A new ${title} caster`])];
  const kept = listKeptWork().filter(({ id }) => id !== recorder.kept?.id).map(({ id, name }): Choice => [id, `Your work: ${name}`]);
  const examples = catalogue.examples.filter(({ path }) => !isList(main) && !(path in files)).map(({ path, name }): Choice => [`example:${path}`, `Example: ${name}`]);
  return [[main, isList(main) ? "This list" : "This scenario"], ...own, ...kept, ...examples];
}

/** Other work comes in under a folder of its own, so that it replaces no file. */
async function withOtherWork(work: Work, other: Work, name: string): Promise<{ work: Work; file: string }> {
  const { files, main } = (await shareable({ ...other, question: "run" })).workspace;
  const folders = Object.fromEntries(Object.keys(work.workspace.files).map((file) => [file.split("/")[0], ""]));
  const folder = freeName(folders, name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 40));
  return { work: withFiles(work, Object.fromEntries(Object.entries(files).map(([file, text]) => [`${folder}/${file}`, text]))), file: `${folder}/${main}` };
}

/** Brings in the files of one of `fileChoices`, and gives the file that it stands for. */
export async function withChosenFile(work: Work, choice: string): Promise<{ work: Work; file: string }> {
  const [kind, name] = choice.split(/:(.*)/);
  if (choice === "" || Object.hasOwn(work.workspace.files, choice)) return { work, file: choice };
  if (kind === "caster") {
    const file = freeName(work.workspace.files, `${name}-caster.toml`);
    return { work: withFiles(work, { [file]: (await request("caster", { system: name })).text }), file };
  }
  if (kind === "example") {
    const { files, main } = await request("example", { path: name });
    return { work: withWorkspace(work, { files: { ...files, ...work.workspace.files } }), file: main };
  }
  const kept = listKeptWork().find(({ id }) => id === choice);
  const other = await fromHash(kept?.hash ?? "", MAX_KEPT_BYTES);
  if (typeof other === "string") throw new Error("that work is no longer kept here");
  return withOtherWork(work, other, kept?.name ?? "");
}

/** Asks about another file. The questions' set-ups name keys of the last one, so they start afresh. */
export function withMain(work: Work, main: string, casters = work.workspace.with): Work {
  const isSame = main === work.workspace.main;
  const workspace = { main, with: isList(main) ? casters : [], columns: isSame ? work.workspace.columns : [] };
  return withAForm({ ...withWorkspace(work, workspace), ...(isSame ? {} : { question: "run", queries: {} }) });
}

/** Adds some files that the user opened, and asks about the one that they most likely mean. */
export async function withOpenedFiles(before: Work, texts: Record<string, string>): Promise<Work> {
  const [names, { work: settled }] = [Object.keys(texts), await resolve(before)];
  const work = { ...withFiles(settled, texts), typed: settled.typed.filter(({ file }) => !names.includes(file)) };
  const { workspace } = work;
  const { relations } = await request("relations", { workspace, files: Object.keys(workspace.files) });
  const isReadBy = (file: string, readers: string[]) => readers.some((other) => other !== file && relations[other].reads.includes(file));
  const isCaster = (file: string) => isScenario(file) && (relations[file].hasCaster || !isReadBy(file, Object.keys(relations)));
  const roots = names.filter((file) => !isReadBy(file, names));
  const hasARitual = roots.some((file) => relations[file].hasRitual);
  const list = names.find(isList) ?? (isList(workspace.main) && !hasARitual ? workspace.main : undefined);
  if (list === undefined) {
    const isPartOfTheMain = names.every((file) => relations[workspace.main].reads.includes(file));
    return isPartOfTheMain ? work : withMain(work, roots.find(isScenario) ?? roots[0] ?? names[0]);
  }
  const earlier = isList(workspace.main) ? workspace.with : Object.keys(before.workspace.files).filter((file) => isCaster(file) && !relations[file].hasRitual);
  const isNamedByTheList = (file: string) => !workspace.with.includes(file) && workspace.with.length === 0 && relations[list].reads.includes(file);
  return withMain(work, list, [...new Set([...earlier, ...names.filter(isCaster)])].filter((file) => !isNamedByTheList(file)));
}

/** Renames a file within its folder, and in each file that reads it. */
export async function withRenamed(typed: Work, old: string, typedName: string): Promise<Work> {
  const { work } = await resolve(typed);
  const { workspace } = work;
  const name = typedName.trim().replace(/\.(toml|rules|[ct]sv)$/i, "") + baseName(old).slice(stem(old).length);
  const file = old.slice(0, -baseName(old).length) + name;
  if (file === old) return work;
  if (!/^[\p{L}\p{N}][\p{L}\p{N} ._()-]*$/u.test(name)) throw new Error("a file's name has letters, digits, spaces and hyphens");
  if (Object.hasOwn(workspace.files, file)) throw new Error(`there is a file named ${name} already`);
  const { relations } = await request("relations", { workspace, files: Object.keys(workspace.files) });
  const mention = new RegExp(`(?<![\\p{L}\\p{N}._-])${baseName(old).replace(/[^\p{L}\p{N} _-]/gu, (sign) => `\\u{${sign.codePointAt(0)?.toString(16)}}`)}(?![\\p{L}\\p{N}])`, "gu");
  const renamed = (path: string) => (path === old ? file : path);
  const files = Object.entries(workspace.files).map(([path, text]) => [renamed(path), path !== old && relations[path].reads.includes(old) ? text.replace(mention, name) : text]);
  const queries = Object.entries(work.queries).map(([question, query]) => (
    [question, { ...query, characters: query.characters.map(renamed), rivals: query.rivals.map((rival) => ({ ...rival, file: renamed(rival.file) })) }]
  ));
  return {
    ...withWorkspace(work, { files: Object.fromEntries(files), main: renamed(workspace.main), with: workspace.with.map(renamed) }),
    typed: work.typed.map((entry) => ({ ...entry, file: renamed(entry.file) })),
    queries: Object.fromEntries(queries),
  };
}

export function withoutFile(work: Work, gone: string): Work {
  const files = Object.fromEntries(Object.entries(work.workspace.files).filter(([file]) => file !== gone));
  return { ...withWorkspace(work, { files, with: work.workspace.with.filter((file) => file !== gone) }), typed: work.typed.filter(({ file }) => file !== gone) };
}

export const NEW_FILES: Choice[] = [["copy", "A copy of this file"], ["list", "An empty list"], ["rules", "A rule file"]];

/** Adds one of `NEW_FILES`, or a caster. */
export async function withNewFile(typed: Work, kind: string, shown: string): Promise<{ work: Work; file: string }> {
  const { work } = await resolve(typed);
  const { files, main, with: casters } = work.workspace;
  const added = (name: string, text: string) => ({ work: withFiles(work, { [freeName(files, name)]: text }), file: freeName(files, name) });
  if (kind === "copy") return added(shown, files[shown]);
  if (kind === "rules") return added("my-system.rules", Object.entries((await request("example", { path: "own-system" })).files).find(([file]) => isRules(file))?.[1] ?? "");
  if (kind === "list") {
    const list = added("my-list.csv", "Name\nMy first ritual\n");
    return { ...list, work: withMain(list.work, list.file, isList(main) ? casters : [main]) };
  }
  const caster = await withChosenFile(work, kind);
  return { ...caster, work: isList(main) ? withWorkspace(caster.work, { with: [...casters, caster.file] }) : caster.work };
}
