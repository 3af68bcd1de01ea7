// This module defines `Work`, the one model from which the page is drawn: the files, what is typed in their forms,
// and the set-up of each question. Links store its fields by name (see link.ts), so those names must not change.

export const QUESTIONS = ["run", "trace", "sweep", "levers", "compare", "tune", "convert", "diff", "best", "advise", "roll"] as const;
export type Question = (typeof QUESTIONS)[number];

export interface KeyValues {
  key: string;
  values: string;
}

/** A rival is a file to compare the main one with, optionally with one key changed. */
export interface Rival extends KeyValues {
  file: string;
}

/** This is the set-up of one question. `Query` in web/engine/src/query.rs says what each field means. */
export interface Query {
  vary: KeyValues[];
  rivals: Rival[];
  targets: KeyValues[];
  characters: string[];
  metric: string;
  target: string;
  minimize: boolean;
  demand: string;
  outcome: string;
  seed: number;
  title: string;
  dice: string;
  sort: string;
  row: number;
  all: boolean;
}

export interface Workspace {
  files: Record<string, string>;
  main: string;
  with: string[];
  columns: KeyValues[];
  figures: KeyValues[];
}

export type Rows = string[][];

/** What is typed in a form stays here, and out of its file, until its box is left with a value that the key takes. */
export interface Typed {
  file: string;
  key: string;
  value: string | Rows;
}

export interface Work {
  /** The user gave the work this name, or none if it is empty. */
  name: string;
  workspace: Workspace;
  typed: Typed[];
  question: Question;
  queries: Partial<Record<Question, Query>>;
  /** In an embedded page, a reader may change only these keys. Elsewhere this is null. */
  embed: string[] | null;
}

export const DEFAULT_QUERY: Query = {
  vary: [], rivals: [], targets: [], characters: [], metric: "", target: "70%", minimize: false, demand: "", outcome: "",
  seed: 1, title: "", dice: "4d6kh3", sort: "", row: 0, all: false,
};

export const isScenario = (file: string): boolean => /\.toml$/i.test(file);
export const isRules = (file: string): boolean => /\.rules$/i.test(file);
export const isList = (file: string): boolean => /\.[ct]sv$/i.test(file);
export const isWorkbook = (file: string): boolean => /\.(xlsx|xlsm|ods)$/i.test(file);
export const baseName = (file: string): string => file.slice(file.lastIndexOf("/") + 1);
export const stem = (file: string): string => baseName(file).replace(/\.\w+$/, "");
export const queryOf = ({ queries, question }: Work): Query => queries[question] ?? DEFAULT_QUERY;
export const isSameBox = (one: Omit<Typed, "value">, other: Omit<Typed, "value">): boolean => one.file === other.file && one.key === other.key;

export function newWork(files: Record<string, string>, main: string, casters: string[] = []): Work {
  return withAForm({ name: "", workspace: { files, main, with: casters, columns: [], figures: [] }, typed: [], question: "run", queries: {}, embed: null });
}

export function withWorkspace(work: Work, change: Partial<Workspace>): Work {
  return { ...work, workspace: { ...work.workspace, ...change } };
}

export function withFiles(work: Work, files: Record<string, string>): Work {
  return withWorkspace(work, { files: { ...work.workspace.files, ...files } });
}

export function withQuery(work: Work, change: Partial<Query>): Work {
  return { ...work, queries: { ...work.queries, [work.question]: { ...queryOf(work), ...change } } };
}

/** Gives the files that the question reads beside the main one. */
export function otherFiles(work: Work): string[] {
  const { rivals, characters } = queryOf(work);
  return [...rivals.map(({ file }) => file), ...characters].filter((file) => Object.hasOwn(work.workspace.files, file));
}

/** Gives the name, or else the first like it that no file has. */
export function freeName(files: Record<string, string>, name: string): string {
  let free = name;
  for (let repeat = 2; Object.hasOwn(files, free); repeat++) free = name.replace(/(\.\w+)?$/, `-${repeat}$1`);
  return free;
}

/** A form needs a scenario to keep its values in, so a rule file that is asked about by itself gets one. */
export function withAForm(work: Work): Work {
  const { files, main } = work.workspace;
  if (!isRules(main)) return work;
  const scenario = freeName(files, main.replace(/\.rules$/i, ".toml"));
  return withWorkspace(withFiles(work, { [scenario]: `system = ${JSON.stringify(baseName(main))}\n` }), { main: scenario });
}

/** Checks that an untrusted value has every field of `pattern`, each with the same type. */
function matchesShape(value: unknown, pattern: unknown): boolean {
  if (Array.isArray(pattern)) return Array.isArray(value) && value.every((item) => matchesShape(item, pattern[0]));
  if (typeof pattern !== "object" || pattern === null) return typeof value === typeof pattern;
  return value instanceof Object && Object.entries(pattern).every(([name, inner]) => matchesShape(Reflect.get(value, name), inner));
}

const MAX_QUERY_ROWS = 100;

export function isWork(value: unknown): value is Work {
  const entry = { key: "", values: "" };
  const workspace = { files: {}, main: "", with: [""], columns: [entry], figures: [entry] };
  if (!matchesShape(value, { name: "", workspace, typed: [{ file: "", key: "" }], question: "", queries: {} })) return false;
  const { workspace: { files, main }, typed, question, queries, embed } = value as Work;
  return (
    matchesShape(Object.values(files), [""]) &&
    matchesShape(Object.values(queries), [{ ...DEFAULT_QUERY, vary: [entry], targets: [entry], rivals: [{ ...entry, file: "" }], characters: [""] }]) &&
    Object.values(queries).every(({ vary, rivals, targets }) => vary.length + rivals.length + targets.length <= MAX_QUERY_ROWS) &&
    typed.every(({ value }) => typeof value === "string" || matchesShape(value, [[""]])) &&
    Object.hasOwn(files, main) &&
    QUESTIONS.includes(question) &&
    (embed === null || matchesShape(embed, [""]))
  );
}
