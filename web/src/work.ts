// Everything that a link holds. This is format 1 of links: a later release must still read it.

export const QUESTIONS = ["run", "sweep", "tune", "compare", "levers", "best", "advise", "trace"] as const;
export type Question = (typeof QUESTIONS)[number];

export interface Pick {
  key: string;
  values: string;
}

export interface Rival extends Pick {
  file: string;
}

export interface Ask {
  question: Question;
  vary: Pick[];
  rivals: Rival[];
  metric: string;
  target: string;
  minimize: boolean;
  demand: string;
  outcome: string;
  seed: number;
  title: string;
}

export interface Desk {
  files: Record<string, string>;
  main: string;
  with: string[];
}

export interface Work {
  desk: Desk;
  ask: Ask;
  /** The only keys that a reader may change, if this is an embed. */
  embed: string[] | null;
}

export const FIRST_ASK: Ask = {
  question: "run", vary: [], rivals: [], metric: "", target: "70%", minimize: false, demand: "", outcome: "", seed: 1, title: "",
};

export const isScenario = (file: string): boolean => /\.toml$/i.test(file);
export const isRules = (file: string): boolean => /\.rules$/i.test(file);
export const isList = (file: string): boolean => /\.[ct]sv$/i.test(file);
export const nameOf = (file: string): string => file.slice(file.lastIndexOf("/") + 1);

const MOST_FILES = 200;
const MOST_PICKS = 20;

/** Whether a stranger's value has every part of a pattern, each of the same type. */
function isLike(value: unknown, pattern: unknown): boolean {
  if (Array.isArray(pattern)) {
    return Array.isArray(value) && value.length <= MOST_FILES && value.every((item) => isLike(item, pattern[0]));
  }
  if (typeof pattern !== "object" || pattern === null) return typeof value === typeof pattern;
  return value instanceof Object && Object.entries(pattern).every(([name, inner]) => isLike(Reflect.get(value, name), inner));
}

export function isWork(value: unknown): value is Work {
  const pick = { key: "", values: "" };
  const pattern = { desk: { files: {}, main: "", with: [""] }, ask: { ...FIRST_ASK, vary: [pick], rivals: [{ ...pick, file: "" }] } };
  if (!isLike(value, pattern)) return false;
  const { desk, ask, embed } = value as Work;
  return (
    isLike(Object.values(desk.files), [""]) &&
    Object.hasOwn(desk.files, desk.main) &&
    QUESTIONS.includes(ask.question) &&
    ask.vary.length + ask.rivals.length <= MOST_PICKS &&
    (embed === null || isLike(embed, [""]))
  );
}
