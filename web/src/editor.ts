// This module wraps CodeMirror as the text editor for scenarios and rule files, with highlighting, completion and error marks.

import { completeAnyWord, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { StreamLanguage, indentUnit } from "@codemirror/language";
import { python } from "@codemirror/legacy-modes/mode/python";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, basicSetup } from "codemirror";
import { byId } from "./dom";
import type { Field, Problem } from "./engine";
import { isRules, isScenario } from "./work";

/** Offers the keys of the table that the cursor is in or, after `=`, the choices of that key. */
function completeScenario(context: CompletionContext, fields: Field[]): CompletionResult | null {
  const [, table] = [...context.state.sliceDoc(0, context.pos).matchAll(/^\s*\[+([\w.]+)\]/gm)].at(-1) ?? [];
  const prefix = table ? `${table.replace(/^step/, "step.1")}.` : "";
  const line = context.state.sliceDoc(context.state.doc.lineAt(context.pos).from, context.pos);
  const [, name, value] = /^\s*([\w.]*)(?:\s*=\s*(?:\[[^\]]*?)?("?[\w-]*))?$/.exec(line) ?? [];
  if (name === undefined || !(name || context.explicit)) return null;
  if (value === undefined) {
    const keys = fields.filter(({ key }) => key.startsWith(prefix));
    const options = keys.map(({ key, help }) => ({ label: key.slice(prefix.length), info: help, apply: `${key.slice(prefix.length)} = ` }));
    return { from: context.pos - name.length, options };
  }
  const input = fields.find(({ key }) => key === prefix + name)?.input;
  const choices = input?.kind === "switch" ? ["true", "false"] : input && "options" in input ? input.options.map((option) => `"${option}"`) : [];
  const isClosed = value.startsWith('"') && context.state.sliceDoc(context.pos, context.pos + 1) === '"';
  return { from: context.pos - value.length, to: context.pos + Number(isClosed), options: choices.map((label) => ({ label })) };
}

function completeRules(context: CompletionContext, fields: Field[]): ReturnType<typeof completeAnyWord> {
  const path = context.matchBefore(/\b(?:caster|ritual|situation|plan|rules)\.\w*/);
  return path ? { from: path.from, options: fields.map(({ key, help }) => ({ label: key, info: help })) } : completeAnyWord(context);
}

export class Editor {
  fields: Field[] = [];
  private file = "";
  private readonly states = new Map<string, EditorState>();
  private problems: Problem[] = [];
  private readonly view = new EditorView({ parent: byId("editor") });

  constructor(private readonly onChange: (file: string, text: string) => void) {}

  /** Each file keeps its own history of changes, until its text is changed from outside the editor. */
  show(file: string, written: string): void {
    const text = written.replace(/\r\n?/g, "\n");
    if (file === this.file && text === this.view.state.doc.toString()) return;
    this.states.set(this.file, this.view.state);
    const kept = this.states.get(file);
    this.file = file;
    this.view.setState(kept?.doc.toString() === text ? kept : this.createState(file, text));
    this.mark(this.problems);
  }

  /** Drops every history, so that Undo never leads into other work. */
  forget(): void {
    this.file = "";
    this.states.clear();
  }

  mark(problems: Problem[]): void {
    this.problems = problems;
    const clamp = (offset: number | null | undefined) => Math.min(offset ?? 0, this.view.state.doc.length);
    const marks = problems.filter(({ file }) => file === this.file).map(({ from, to, message, fix }) => (
      { from: clamp(from), to: clamp(to), severity: "error" as const, message: fix ? `${message}: ${fix}` : message }
    ));
    this.view.dispatch(setDiagnostics(this.view.state, marks));
  }

  goTo(offset: number): void {
    this.view.dispatch({ selection: { anchor: Math.min(offset, this.view.state.doc.length) }, effects: EditorView.scrollIntoView(offset, { y: "center" }) });
    this.view.focus();
  }

  private createState(file: string, doc: string): EditorState {
    const [mode, complete] = isRules(file) ? [python, completeRules] : [toml, completeScenario];
    const autocomplete = (context: CompletionContext) => complete(context, this.fields);
    const language = [StreamLanguage.define(mode), EditorState.languageData.of(() => [{ autocomplete }])];
    const listener = EditorView.updateListener.of(({ docChanged, state }) => {
      if (docChanged) this.onChange(file, state.doc.toString());
    });
    const label = EditorView.contentAttributes.of({ "aria-label": file });
    const extensions = [basicSetup, lintGutter(), EditorView.lineWrapping, indentUnit.of("    "), label, listener];
    return EditorState.create({ doc, extensions: [extensions, isRules(file) || isScenario(file) ? language : []] });
  }
}
