// This script bundles the page, its script, its styles and the engine into one HTML file.
// Usage: node web/bundle.mjs WASM OUT
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const [wasm, out] = process.argv.slice(2);
const source = (name) => fileURLToPath(new URL(`src/${name}`, import.meta.url));
const bundle = (name, define = {}) =>
  buildSync({ entryPoints: [source(name)], bundle: true, minify: true, write: false, target: "es2022", define }).outputFiles[0].text;

const script = bundle("main.ts", { WORKER: JSON.stringify(bundle("worker.ts")) });
const parts = {
  style: bundle("workbench.css"),
  engine: gzipSync(readFileSync(wasm), { level: 9 }).toString("base64"),
  script,
  hash: createHash("sha256").update(script).digest("base64"),
};
const page = readFileSync(source("page.html"), "utf8").replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]);
mkdirSync(dirname(out), { recursive: true });
writeFileSync(out, page);
console.log(`${out}: ${(Buffer.byteLength(page) / 1e6).toFixed(2)} MB`);
