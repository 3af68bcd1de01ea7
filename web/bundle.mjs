// This script bundles the page, its script, its styles and the engine into one HTML file.
// Usage: node web/bundle.mjs WASM OUT
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants } from "node:zlib";
import { buildSync } from "esbuild";
import { Marked } from "marked";

const [wasm, out] = process.argv.slice(2);
const source = (name) => fileURLToPath(new URL(`src/${name}`, import.meta.url));
const bundle = (name, define = {}) =>
  buildSync({ entryPoints: [source(name)], bundle: true, minify: true, write: false, target: "es2022", define }).outputFiles[0].text;

// The manual's other pages are not in the file, so its links become plain text.
const markdown = new Marked({ renderer: { link({ tokens }) { return this.parser.parseInline(tokens); } } });
const manual = (name) => markdown.parse(readFileSync(new URL(`../docs/${name}.md`, import.meta.url), "utf8"));

const script = bundle("main.ts", { "import.meta.url": '""', WORKER: JSON.stringify(bundle("worker.ts")) });
const parts = {
  style: bundle("workbench.css"),
  engine: brotliCompressSync(readFileSync(wasm), { params: { [constants.BROTLI_PARAM_QUALITY]: 10, [constants.BROTLI_PARAM_LGWIN]: 24 } }).toString("base64"),
  brotli: readFileSync(new URL(import.meta.resolve("brotli-dec-wasm/web/bg.wasm"))).toString("base64"),
  reference: ["rule-files", "declarations"].map(manual).join(""),
  script,
  hash: createHash("sha256").update(script).digest("base64"),
};
const page = readFileSync(source("page.html"), "utf8").replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]);
mkdirSync(dirname(out), { recursive: true });
writeFileSync(out, page);
console.log(`${out}: ${(Buffer.byteLength(page) / 1e6).toFixed(2)} MB`);
