// Starts the workbench on the address's work, or else the user's last, or else an example.

import { Bench } from "./bench";
import { notify, part } from "./dom";
import { Engine } from "./engine";
import { allKept, currentHash, record, resume, type Kept } from "./keeping";
import { fromHash } from "./link";
import { onFiles, showMenu, withFiles } from "./opening";
import { share } from "./sharing";
import { FIRST_ASK, type Work } from "./work";

const FIRST_EXAMPLE = "true20";
const [player, clerk] = [new Engine(), new Engine()];

async function example(path: string): Promise<Work> {
  const reply = await clerk.run("example", { path });
  if (!reply || "problems" in reply) throw new Error(`there is no example ${path}`);
  return { desk: { ...reply, with: [] }, ask: FIRST_ASK, embed: null };
}

/** Edits go on into kept work only if it is this very work, so that a link never replaces any. */
async function opened(hash: string, kept?: Kept): Promise<Work | null> {
  const work = await fromHash(hash);
  notify(typeof work === "string" ? work : "");
  if (typeof work === "string") return null;
  resume(kept ?? allKept().find((own) => own.hash === hash) ?? null);
  return work;
}

async function start(): Promise<void> {
  const last = allKept().at(0);
  const hash = location.hash.length > 1 ? currentHash() : last?.hash;
  const first = (hash && (await opened(hash))) || (await example(FIRST_EXAMPLE));
  const bench = new Bench(first, player, clerk);
  bench.show(first);
  if (location.hash.length <= 1) void record(first, bench.shareable(), null, false);

  const open = (work: Work) => {
    bench.show(work);
    void record(work, bench.shareable(), null, true);
  };
  const menu = part<HTMLSelectElement>("open");
  menu.onchange = async () => {
    const { value } = menu;
    const kept = allKept().find(({ id }) => id === value);
    if (value === "") return;
    notify("");
    resume(null);
    const work = kept ? await opened(kept.hash, kept) : await bench.inTurn(() => example(value));
    if (work) open(work);
  };
  menu.onblur = () => (menu.value = "");
  onFiles(async (files) => {
    const desk = files.length > 0 && !bench.work.embed && (await withFiles(bench.work.desk, files));
    if (!desk) return;
    notify("");
    resume(null);
    bench.show({ desk, ask: desk.main === bench.work.desk.main ? bench.work.ask : FIRST_ASK, embed: null });
    bench.change({});
  });
  addEventListener("popstate", async () => {
    const work = await opened(currentHash());
    if (work) bench.show(work);
  });
  part("share").onclick = async () => share(await bench.shareable(), bench.description.fields);
  part("skip").onclick = (event) => {
    event.preventDefault();
    part("result").focus();
  };

  const catalogue = await bench.inTurn(() => clerk.run("catalogue", {}));
  if (catalogue && "systems" in catalogue) {
    bench.catalogue = catalogue;
    showMenu(catalogue);
    bench.showChoices();
  }
}

start().catch((error: Error) => notify(`The workbench cannot start in this browser: ${error.message}`));
