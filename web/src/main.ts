// This is the page's entry point. It opens the work in the address, or else the user's latest work, or else an example,
// and draws the page from that work after each change.

import { render } from "lit-html";
import { drawResult } from "./answer";
import { byId, notify } from "./dom";
import { request } from "./engine";
import { FilePane } from "./file-pane";
import { withOpenedFiles } from "./files";
import { FIRST_EXAMPLE, applyTheme, drawHeader, loadExample } from "./header";
import type { Visit } from "./history";
import { MAX_KEPT_BYTES, MAX_LINK_BYTES, fromHash } from "./link";
import { onFiles, readFiles } from "./open";
import { queryForm } from "./query-form";
import { shareable } from "./resolve";
import { linkTo } from "./share";
import { imported, listKeptWork, type KeptWork } from "./storage";
import { withWorkspace, type Work } from "./work";
import { Workbench } from "./workbench";

/** Gives the work of the tab's history entry or, if a link was just followed, that of the address. */
async function visited(fallback?: KeptWork): Promise<{ work: Work; kept: KeptWork | null } | null> {
  const visit: Partial<Visit> = typeof history.state === "string" ? { hash: history.state } : (history.state ?? {});
  const isLink = !visit.hash && location.hash.length > 1;
  const hash = isLink ? location.hash : (visit.hash ?? fallback?.hash);
  const work = hash === undefined ? null : await fromHash(hash, isLink ? MAX_LINK_BYTES : MAX_KEPT_BYTES);
  notify(typeof work === "string" ? work : "");
  // Later edits go to an entry only if it holds exactly this work, so that following a link never overwrites kept work.
  return work && typeof work !== "string" ? { work, kept: listKeptWork().find((entry) => entry.hash === hash) ?? null } : null;
}

/** Returns a function that has the page drawn soon. It waits while a button is held, so that nothing moves under the pointer. */
function scheduled(draw: () => void): () => void {
  let [isDue, isPressed] = [false, false];
  const flush = () => {
    if (!isDue || isPressed) return;
    isDue = false;
    draw();
  };
  // A menu keeps the release of the press that opened it.
  addEventListener("mousedown", (event) => (isPressed = event.button === 0 && !(event.target as Element).closest("select, .cm-editor, input[list]")), true);
  for (const type of ["mouseup", "dragend", "keydown", "blur"]) {
    addEventListener(type, (event) => (type !== "blur" || event.target === window) && isPressed && setTimeout(() => ((isPressed = false), flush())), true);
  }
  return () => {
    isDue = true;
    queueMicrotask(flush);
  };
}

async function openFiles(bench: Workbench, files: File[]): Promise<void> {
  if (files.length === 0 || bench.work.embed) return;
  byId<HTMLDialogElement>("kept").close();
  if (/\.json$/i.test(files[0].name)) return notify(imported(await files[0].text()));
  notify("");
  // Files that are opened over an untouched example are new work, and no part of it.
  const isUntouched = !bench.recorder.kept && bench.recorder.past.length === 0;
  const change = async (work: Work) => {
    const texts = await readFiles(files);
    const opened = await withOpenedFiles(work, texts);
    if (!isUntouched || opened.workspace.main === work.workspace.main) return opened;
    const needed = (await shareable(opened)).workspace.files;
    return withWorkspace(opened, { files: { ...needed, ...texts } });
  };
  await bench.transform(change, (work) => {
    if (work.workspace.main === bench.work.workspace.main) bench.edit(work);
    else bench.open(work, null, true, true);
  });
}

async function start(): Promise<void> {
  applyTheme();
  const first = (await visited(listKeptWork().at(0))) ?? { work: await loadExample(FIRST_EXAMPLE), kept: null };
  let linked: Work | null = null;
  const bench: Workbench = new Workbench(first.work, scheduled(() => {
    const { work } = bench;
    document.body.classList.toggle("embed", work.embed !== null);
    document.title = `${bench.name} · Augury`;
    drawHeader(bench);
    pane.draw();
    render(queryForm(bench), byId("question"));
    drawResult(bench, (file, offset) => pane.goTo(file, offset));
    if (work.embed && work !== linked) void shareable((linked = work)).then((own) => linkTo({ ...own, embed: null })).then((link) => (byId<HTMLAnchorElement>("open-full").href = link ?? ""));
  }));
  const pane = new FilePane(bench);
  bench.open(first.work, first.kept, false);

  onFiles((files) => void openFiles(bench, files));
  addEventListener("popstate", async () => {
    const [{ recorder }, visit] = [bench, history.state as Visit | null];
    await recorder.close();
    const found = await visited();
    if (!found || history.state?.hash !== visit?.hash) return;
    // Back within one piece of work undoes an edit, in the kept copy too.
    if (visit?.session === recorder.session && recorder === bench.recorder) bench.replace(found.work);
    else bench.open(found.work, found.kept, false);
  });
  byId("skip").onclick = (event) => {
    event.preventDefault();
    byId("result").focus();
  };
  bench.catalogue = await request("catalogue", {});
  bench.draw();
}

start().catch((error: Error) => notify(`The workbench cannot start here. It needs a recent browser, with WebAssembly switched on. The browser says: ${error.message}`));
