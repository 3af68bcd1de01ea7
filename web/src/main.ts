// This is the page's entry point. It opens the work in the address, or else the user's latest work, or else an example,
// and connects the header's controls.

import { byId, notify } from "./dom";
import { Engine } from "./engine";
import { fromHash } from "./link";
import { addFiles, onFiles, showMenu } from "./open";
import { showShareDialog } from "./share";
import { currentHash, listSavedWork, recordWork, setCurrentSave, type SavedWork } from "./storage";
import { DEFAULT_QUERY, type Work } from "./work";
import { Workbench } from "./workbench";

const FIRST_EXAMPLE = "true20";
const [answerEngine, editEngine] = [new Engine(), new Engine()];

async function loadExample(path: string): Promise<Work> {
  const reply = await editEngine.run("example", { path });
  if (!reply || "problems" in reply) throw new Error(`there is no example ${path}`);
  return { workspace: { ...reply, with: [] }, query: DEFAULT_QUERY, embed: null };
}

/** Later edits update a saved entry only if it holds exactly this work, so that following a link never overwrites saved work. */
async function loadHash(hash: string, saved?: SavedWork): Promise<Work | null> {
  const work = await fromHash(hash);
  notify(typeof work === "string" ? work : "");
  if (typeof work === "string") return null;
  setCurrentSave(saved ?? listSavedWork().find((entry) => entry.hash === hash) ?? null);
  return work;
}

async function start(): Promise<void> {
  const last = listSavedWork().at(0);
  const hash = location.hash.length > 1 ? currentHash() : last?.hash;
  const initial = (hash && (await loadHash(hash))) || (await loadExample(FIRST_EXAMPLE));
  const workbench = new Workbench(initial, answerEngine, editEngine);
  workbench.show(initial);
  if (location.hash.length <= 1) void recordWork(initial, workbench.shareable(), null, false);

  const open = (work: Work) => {
    workbench.show(work);
    void recordWork(work, workbench.shareable(), null, true);
  };
  const menu = byId<HTMLSelectElement>("open");
  menu.onchange = async () => {
    const { value } = menu;
    const saved = listSavedWork().find(({ id }) => id === value);
    if (value === "") return;
    notify("");
    setCurrentSave(null);
    const work = saved ? await loadHash(saved.hash, saved) : await workbench.enqueue(() => loadExample(value));
    if (work) open(work);
  };
  menu.onblur = () => (menu.value = "");
  onFiles(async (files) => {
    const workspace = files.length > 0 && !workbench.work.embed && (await addFiles(workbench.work.workspace, files));
    if (!workspace) return;
    notify("");
    setCurrentSave(null);
    workbench.show({ workspace, query: workspace.main === workbench.work.workspace.main ? workbench.work.query : DEFAULT_QUERY, embed: null });
    workbench.change({});
  });
  addEventListener("popstate", async () => {
    const work = await loadHash(currentHash());
    if (work) workbench.show(work);
  });
  byId("share").onclick = async () => showShareDialog(await workbench.shareable(), workbench.description.fields);
  byId("skip").onclick = (event) => {
    event.preventDefault();
    byId("result").focus();
  };

  const catalogue = await workbench.enqueue(() => editEngine.run("catalogue", {}));
  if (catalogue && "systems" in catalogue) {
    workbench.catalogue = catalogue;
    showMenu(catalogue);
    workbench.showChoices();
  }
}

start().catch((error: Error) => notify(`The workbench cannot start in this browser: ${error.message}`));
