// This module converts work to and from the hash of a link. The hash is `#2.` followed by JSON that is compressed
// with zlib and encoded as URL-safe Base64. Kept work uses the same format, and every later release must read it.

import { DEFAULT_QUERY, isWork, withAForm, type Work } from "./work";

const FORMAT = 2;
/** Decompression stops at this size, because a short link can expand to gigabytes. */
export const MAX_LINK_BYTES = 4_000_000;
/** A browser's kept work may hold a whole list. */
export const MAX_KEPT_BYTES = 100_000_000;
const MAX_LINK_FILES = 200;
/** Chromium refuses an address of over 2 MB. */
const MAX_HASH_LENGTH = 1_900_000;

/** Format 1 has the workspace as `desk`, and one question as `ask`. */
function fromFormat1(stored: unknown): unknown {
  const { desk, ask, embed } = Object(stored);
  const { question, ...query } = Object(ask);
  const queries = { [question]: { ...DEFAULT_QUERY, ...query } };
  return { name: "", workspace: { columns: [], figures: [], ...desk }, typed: [], question, queries, embed };
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

export async function toHash(work: Work): Promise<string> {
  const compressed = new Blob([JSON.stringify(work)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(compressed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#${FORMAT}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Returns the hash of a link to the work, or null if a link cannot hold it. */
export async function toLinkHash(work: Work): Promise<string | null> {
  if (Object.keys(work.workspace.files).length > MAX_LINK_FILES || new Blob([JSON.stringify(work)]).size > MAX_LINK_BYTES) return null;
  const hash = await toHash(work);
  return hash.length > MAX_HASH_LENGTH ? null : hash;
}

async function decode(base64: string, maxBytes: number): Promise<unknown> {
  const compressed = new Blob([fromBase64(base64.replaceAll("-", "+").replaceAll("_", "/"))]).stream();
  const reader = compressed.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: BlobPart[] = [];
  for (let bytes = 0; bytes <= maxBytes; ) {
    const { value } = await reader.read();
    if (!value) return JSON.parse(await new Blob(chunks).text());
    chunks.push(value);
    bytes += value.length;
  }
  return reader.cancel();
}

/** Returns the work in a hash, or a message that says why the link cannot be opened. */
export async function fromHash(hash: string, maxBytes: number): Promise<Work | string> {
  const [, format, base64] = /^#(\d+)\.([\w-]*)/.exec(hash) ?? [];
  if (Number(format) > FORMAT) return "This link was made by a newer Augury. Open it in the latest workbench.";
  const stored = await decode(base64 ?? "", maxBytes).catch(() => null);
  const work = format === "1" ? fromFormat1(stored) : stored;
  return isWork(work) ? withAForm(work) : "This link is damaged, or holds over 4 MB. It may have been cut short when it was copied: ask for it again.";
}
