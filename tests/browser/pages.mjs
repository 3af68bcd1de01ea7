// The reports in headless Chromium: the explorer by keyboard, the page on a phone, and every
// chart's labels as a browser really sets them.
// Usage: node tests/browser/pages.mjs AUGURY, with playwright-core installed beside this file.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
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
  const flags = ["--out", out, "--trials", "2000", "--quiet"];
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

const commands = [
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
];

for (const command of commands) {
  test(`fits a phone, prints unfolded, and no label is clipped or overlaps: ${command.replaceAll(scratch, "")}`, async () => {
    const page = await open(command, "index.html", 360);
    await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
    assert.equal(await page.locator("details:not([open])").count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);

    await page.setViewportSize({ width: 1200, height: 800 });
    assert.ok((await page.locator("svg").count()) > 0);
    const faults = await page.evaluate(() =>
      [...document.querySelectorAll("svg")].flatMap((chart) => {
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
