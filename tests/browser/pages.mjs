// The reports in headless Chromium, at desktop and phone width: the explorer, the library's page,
// and every chart's labels as a browser really sets them.
// Usage: node tests/browser/pages.mjs AUGURY, with playwright-core installed beside this file.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const scratch = mkdtempSync(join(tmpdir(), "augury-"));
const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath });
after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

let reports = 0;
async function open(command, file = "index.html", width = 1200) {
  const out = join(scratch, `report-${reports++}`);
  const flags = ["--out", out, "--quiet", ...(command.includes("--exact") ? [] : ["--trials", "2000"])];
  execFileSync(resolve(process.argv[2]), [...command.split(" "), ...flags], { stdio: ["ignore", "ignore", "inherit"] });
  const page = await browser.newPage({ viewport: { width, height: 800 }, offline: true });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  await page.goto(pathToFileURL(join(out, file)).href);
  assert.deepEqual(faults, []);
  return page;
}

const worked = "tests/reference/worked";
const list = "docs/examples/list";
const book = `${list}/spells.csv --with ${list}/novice.toml --with ${list}/adept.toml`;
const named = join(scratch, "named");
mkdirSync(named);
for (let number = 0; number < 50; number++) {
  const name = [`</script><script>throw 1</script> ${number}`, `${"W".repeat(150)}${number}`, `${"A long-winded name ".repeat(9)}${number}`][number % 3];
  const text = `system = "tier"\nname = "${name}"\ncaster = { skill_die = 12, attribute_die = 10, bonus = ${number} }`;
  writeFileSync(join(named, `${number}.toml`), `${text}\nritual.tier = ${1 + (number % 7)}\nplan.tries = ${1 + number}`);
}

test("the explorer works by keyboard alone", async () => {
  const keys = "--vary caster.rank=1..12 --vary ritual.complexity=simple..advanced --set ritual.challenges=careful";
  const page = await open(`sweep ${worked}/true20-moderate.toml ${keys}`, "explorer.html", 360);
  const said = async (...presses) => {
    for (const key of presses) await page.keyboard.press(key);
    return page.locator(".lead").textContent();
  };
  // Rank 8, ability 3 and Careful pass DC 20 on a 7.
  assert.match(await said(), /7 times in 10 \(70\.0%\)/);
  assert.match(await said("Tab", "ArrowRight"), /3 times in 4 \(75\.0%\)/);
  assert.equal(await page.getByRole("slider", { name: "Rank" }).getAttribute("aria-valuetext"), "9");
  assert.match(await said("Tab", "ArrowDown"), /once in 2 \(50\.0%\)/);
  assert.match(await said("ArrowDown"), /Not allowed: Careful cannot be taken/);
});

const lead = (page) => page.locator(".explorer .lead").textContent();
const ranks = `sweep ${worked}/true20-moderate.toml --vary caster.rank=1..12 --vary ritual.complexity=simple..advanced`;

for (const width of [1200, 360]) {
  test(`the explorer's cell survives Back and a reload, and has a link, at ${width} px`, async () => {
    const page = await open(ranks, "explorer.html", width);
    const rank = page.getByRole("slider", { name: "Rank" });
    const showsRank12 = async () => {
      assert.equal(await rank.getAttribute("aria-valuetext"), "12");
      assert.equal(await rank.inputValue(), "11");
      assert.match(await lead(page), /80\.0%/);
    };
    await rank.press("End");
    const link = await page.getByRole("link", { name: "Link to these figures" }).evaluate((a) => a.href);
    await page.goto("about:blank");
    await page.goBack();
    await showsRank12();
    await page.reload();
    await showsRank12();
    await page.goto("about:blank");
    await page.goto(link);
    await showsRank12();
  });

  test(`the explorer carries its assumptions, and they fit its frame, at ${width} px`, async () => {
    const page = await open(`${ranks} --set rules.extra_fatigue=true`, "explorer.html", width);
    const text = await page.locator("main").textContent();
    for (const assumed of [/Held fixed:.*ability/i, /extra.fatigue/i, /60 sp/, /elf23/]) assert.match(text, assumed);
    const { y, height } = await page.locator("details").boundingBox();
    assert.ok(y + height <= 520, `the explorer is ${y + height} px tall`);
  });

  test(`a heatmap's cells explain themselves and move the sliders, at ${width} px`, async () => {
    const cells = "--vary caster.level=1..30 --vary ritual.dc=11..60 --metric minutes_per_success --exact";
    const page = await open(`sweep ${worked}/sending.toml --set caster.skill=5 ${cells}`, "index.html", width);
    const last = page.locator("[data-cell]").last();
    assert.match(await last.getAttribute("title"), /never/);
    await last.click();
    assert.equal(await page.getByRole("slider", { name: "DC" }).getAttribute("aria-valuetext"), "60");
    const label = page.locator('.tiles th[scope="row"]').last();
    assert.ok((await label.boundingBox()).x >= 0, "the row labels have scrolled away");
    assert.ok((await label.evaluate((th) => parseFloat(getComputedStyle(th).fontSize))) >= 11);
  });

  test(`the library opens with a picture, sorts, and leads back to the top, at ${width} px`, async () => {
    const page = await open("run scenarios", "index.html", width);
    assert.ok((await page.locator("figure").first().boundingBox()).y < 600);
    assert.ok(await page.locator('a[href="summary.csv"]').isVisible());

    const table = page.locator(".overview").first();
    const chances = async () => (await table.locator("tbody td:nth-child(2)").allTextContents()).map((text) => parseFloat(text) || 0);
    const sort = table.getByRole("button", { name: /^Success/ });
    const rising = (await chances()).sort((a, b) => a - b);
    assert.ok(rising[0] < rising.at(-1));
    await sort.click();
    assert.deepEqual(await chances(), rising);
    await sort.click();
    assert.deepEqual(await chances(), rising.reverse());

    await table.getByRole("link").last().click();
    await page.waitForFunction(() => scrollY > 2000);
    await page.getByRole("link", { name: "Top" }).click();
    await page.waitForFunction(() => scrollY < 100);
  });
}

const casters = ["novice", "adept", "master"].map((caster) => `--with ${list}/${caster}.toml`).join(" ");

for (const [command, most] of [[`run ${list}/spells.csv ${casters}`, 2], [`compare ${worked}/true20-simple.toml ${worked}/true20-complex.toml`, 2]]) {
  test(`prints on ${most} pages: ${command}`, async () => {
    const page = await open(command);
    for (const format of ["A4", "Letter"]) {
      const printed = await page.pdf({ format, margin: { top: "1cm", bottom: "1cm", left: "1cm", right: "1cm" } });
      const pages = printed.toString("latin1").match(/\/Type \/Page\b/g).length;
      assert.ok(pages <= most, `${pages} pages of ${format}`);
    }
  });
}

test("thirty rituals with long names print on two pages", async () => {
  const [heads, ...rows] = readFileSync(`${list}/spells.csv`, "utf8").trim().split("\n");
  writeFileSync(join(scratch, "long.csv"), [heads, ...rows.map((row) => `The Most Ancient and Solemn Rite to ${row}`)].join("\n"));
  const page = await open(`run ${scratch}/long.csv ${casters}`);
  for (const format of ["A4", "Letter"]) {
    const printed = await page.pdf({ format, margin: { top: "1cm", bottom: "1cm", left: "1cm", right: "1cm" } });
    assert.equal(printed.toString("latin1").match(/\/Type \/Page\b/g).length, 2);
  }
});

async function published(name, post) {
  writeFileSync(join(scratch, `${name}.md`), post);
  execFileSync(resolve(process.argv[2]), ["publish", join(scratch, `${name}.md`), "--out", join(scratch, name), "--quiet"]);
  return pathToFileURL(join(scratch, name, "index.html")).href;
}

const explorerOf = (keys) => `\`\`\`augury\nsweep "${resolve(worked)}/knock.toml" --vary ${keys} --exact --show explorer\n\`\`\`\n\n`;
const twoExplorers = explorerOf("caster.level=1..9") + explorerOf("ritual.dc=10..19");
const chosen = (page) => page.getByRole("slider").evaluateAll((all) => all.map((slider) => slider.getAttribute("aria-valuetext")));

test("two explorers keep their cells through a reload and a republishing", async () => {
  const page = await browser.newPage();
  const address = await published("explorers", twoExplorers);
  await page.goto(address);
  for (const slider of await page.getByRole("slider").all()) await slider.press("End");
  await page.waitForFunction(() => location.hash.includes("dc=19"));
  await published("explorers", explorerOf("plan.tries=1..3") + twoExplorers);
  await page.reload();
  assert.deepEqual((await chosen(page)).slice(1), ["9", "19"]);

  await page.goto(`${address}#of=2&caster.level=2&of=3&ritual.dc=99`);
  await page.getByText("ritual.dc = 99, which this sweep does not have").waitFor();
  assert.equal((await chosen(page))[1], "2");
});

test("a framed explorer keeps its cell when its host is reloaded, and seldom writes its address", async () => {
  await published("framed", twoExplorers);
  const file = /explorers\/[\w-]+\.html/.exec(readFileSync(join(scratch, "framed/README.md"), "utf8"))[0];
  const page = await browser.newPage();
  await page.route("**/*", (route) => {
    const isHost = route.request().url().endsWith("/host");
    return route.fulfill({ contentType: "text/html", body: isHost ? `<iframe src="/frame"></iframe>` : readFileSync(join(scratch, "framed", file)) });
  });
  await page.goto("http://blog.test/host");
  const writes = await page.frames()[1].evaluate(() => {
    let count = 0;
    history.replaceState = () => count++;
    for (let move = 0; move < 200; move++) Object.assign(document.querySelector("input"), { value: 7 }).dispatchEvent(new Event("input", { bubbles: true }));
    return count;
  });
  assert.equal(writes, 1);
  await page.reload();
  assert.deepEqual(await chosen(page.frames()[1]), ["8"]);
});

/** This function runs in the page. It lists each table that scrolls, and each cell that is cut off. */
function cutOff() {
  const boxes = [...document.querySelectorAll(".table, .table td, .explorer dd")].filter((box) => box.checkVisibility());
  const isCut = (box) => box.scrollWidth > box.clientWidth + 1 || box.getBoundingClientRect().right > innerWidth;
  return boxes.filter(isCut).map((box) => box.textContent.slice(0, 80));
}

const commands = [
  "roll 4d6kh3 10d10!>=8",
  "run scenarios/true20/any-caster.toml scenarios/campaigns/true20-party.toml",
  `compare --pairs ${worked}/true20-moderate.toml ${worked}/light-globe.toml ${worked}/true20-complex.toml ${named}/2.toml`,
  `run ${list}/spells.csv ${casters}`,
  `compare ${list}/spells.csv ${casters}`,
  `sweep ${list}/spells.csv ${casters} --vary plan.tries=1..5 --width 320 --heatmap`,
  `sweep ${worked}/knock.toml --vary caster.level=1..30 --vary ritual.dc=10..21 --lines --height 250`,
  `sweep ${worked}/knock.toml --vary caster.level=1..30 --vary ritual.kind=knock..brew-potion --width 320`,
  `compare --pairs ${[0, 1, 2, 3, 4, 5].map((number) => `${named}/${number}.toml`).join(" ")}`,
  "advise scenarios/campaigns/true20-week.toml --set caster.conviction=1",
  "run scenarios",
  `run ${named}`,
  "run benches/workloads",
  `sweep ${named}/0.toml --vary ritual.dc=0..60 --metric silver_per_success`,
  `sweep ${worked}/knock.toml --vary ritual.kind=knock..custom`,
  `sweep ${worked}/sending.toml --vary caster.level=1..30 --vary ritual.dc=11..40`,
  `sweep ${worked}/true20-simple.toml --vary caster.rank=2..8:2 --vary ritual.complexity=simple..advanced --vary plan.tries=1..5 --metric minutes`,
  `tune ${worked}/knock.toml --vary ritual.dc=5..40 --target success=0.7`,
  `tune ${worked}/magic-circle.toml --vary ritual.dc=5..45 --target success=0.7 --for caster.level=1..30`,
  `compare ${named}/1.toml ${named}/2.toml ${worked}/true20-moderate.toml`,
  `levers ${worked}/light-globe.toml --metric silver_per_success`,
  `levers ${worked}/true20-moderate.toml`,
  `best ${worked}/true20-complex.toml --minimize silver_per_success`,
  `best ${worked}/light-globe.toml --maximize success`,
  `run ${book} --columns name,fact.dc,success,silver --sort=-silver --exact`,
  `tune ${book} --vary ritual.dc=5..30 --target success=70% --target silver=100`,
  `convert ${book} --as ${list}/tier-novice.toml --as ${list}/tier-adept.toml`,
  `diff ${book} --change rules.dc.moderate=18`,
  `best ${book} --minimize silver_until_success`,
  `levers ${book}`,
];

for (const command of commands) {
  test(`fits a phone, prints unfolded, and no label is clipped or overlaps: ${command.replaceAll(scratch, "")}`, async () => {
    const page = await open(command, "index.html", 360);
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    assert.equal(await page.locator("details:not([open])").count(), 0);
    for (const width of [360, 390]) {
      await page.setViewportSize({ width, height: 800 });
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
      assert.deepEqual(await page.evaluate(cutOff), []);
      await page.waitForFunction(() => [...document.querySelectorAll(".tiles, figure.wide")].every((box) => box.scrollWidth <= box.clientWidth + 1 || box.matches(".scrolls")));
    }

    await page.setViewportSize({ width: 1200, height: 800 });
    assert.ok((await page.locator("figure").count()) > 0);
    const faults = await page.evaluate(() =>
      [...document.querySelectorAll("figure > svg")].flatMap((chart) => {
        const { width, height } = chart.viewBox.baseVal;
        const labels = [...chart.querySelectorAll("text")].map((text) => {
          // A text's box is a little taller than its letters.
          const box = text.getBBox();
          return { text: text.textContent, left: box.x, right: box.x + box.width, top: box.y + 2, bottom: box.y + box.height - 2 };
        });
        const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        return labels.flatMap((label, at) => [
          ...(label.left < 0 || label.top < 0 || label.right > width || label.bottom > height ? [`clipped: ${label.text}`] : []),
          ...labels.slice(0, at).filter((other) => meet(label, other)).map((other) => `${label.text} overlaps ${other.text}`),
        ]);
      }),
    );
    assert.deepEqual(faults, []);
    await page.close();
  });
}
