// This module defines and validates `Work`: the open files and the question that is asked of them.
// Links store the fields of `Workspace` and `Query` by name (see link.ts), so those names must not change.

export const QUESTIONS = ["run", "sweep", "tune", "compare", "levers", "best", "advise", "trace"] as const;
export type Question = (typeof QUESTIONS)[number];

export interface KeyValues {
  key: string;
  values: string;
}

/** A rival is a file to compare the main one with, optionally with one key changed. */
export interface Rival extends KeyValues {
  file: string;
}

export interface Query {
  question: Question;
  vary: KeyValues[];
  rivals: Rival[];
  metric: string;
  target: string;
  minimize: boolean;
  demand: string;
  outcome: string;
  seed: number;
  title: string;
}

export interface Workspace {
  files: Record<string, string>;
  main: string;
  with: string[];
}

export interface Work {
  workspace: Workspace;
  query: Query;
  /** In an embedded page, a reader may change only these keys. Elsewhere this is null. */
  embed: string[] | null;
}

export const DEFAULT_QUERY: Query = {
  question: "run", vary: [], rivals: [], metric: "", target: "70%", minimize: false, demand: "", outcome: "", seed: 1, title: "",
};

export const isScenario = (file: string): boolean => /\.toml$/i.test(file);
export const isRules = (file: string): boolean => /\.rules$/i.test(file);
export const isList = (file: string): boolean => /\.[ct]sv$/i.test(file);
export const baseName = (file: string): string => file.slice(file.lastIndexOf("/") + 1);

const MAX_FILES = 200;
const MAX_QUERY_ROWS = 20;

/** Checks that an untrusted value has every field of `pattern`, each with the same type. */
function matchesShape(value: unknown, pattern: unknown): boolean {
  if (Array.isArray(pattern)) {
    return Array.isArray(value) && value.length <= MAX_FILES && value.every((item) => matchesShape(item, pattern[0]));
  }
  if (typeof pattern !== "object" || pattern === null) return typeof value === typeof pattern;
  return value instanceof Object && Object.entries(pattern).every(([name, inner]) => matchesShape(Reflect.get(value, name), inner));
}

export function isWork(value: unknown): value is Work {
  const entry = { key: "", values: "" };
  const pattern = { workspace: { files: {}, main: "", with: [""] }, query: { ...DEFAULT_QUERY, vary: [entry], rivals: [{ ...entry, file: "" }] } };
  if (!matchesShape(value, pattern)) return false;
  const { workspace, query, embed } = value as Work;
  return (
    matchesShape(Object.values(workspace.files), [""]) &&
    Object.hasOwn(workspace.files, workspace.main) &&
    QUESTIONS.includes(query.question) &&
    query.vary.length + query.rivals.length <= MAX_QUERY_ROWS &&
    (embed === null || matchesShape(embed, [""]))
  );
}
