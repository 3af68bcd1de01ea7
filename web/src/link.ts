// This module converts work to and from the hash of a link. The hash is `#1.` followed by JSON that is compressed
// with zlib and encoded as URL-safe Base64. Saved work uses the same format, and every later release must read it.

import { isWork, type Work } from "./work";

const FORMAT = "1";
/** Decompression stops at this size, because a short link can expand to gigabytes. */
const MAX_BYTES = 4_000_000;

/** Format 1 stores the workspace as `desk` and the query as `ask`. */
function toStored({ workspace, query, embed }: Work): object {
  return { desk: workspace, ask: query, embed };
}

function fromStored(stored: unknown): Work | null {
  const { desk, ask, embed } = Object(stored);
  const work = { workspace: desk, query: ask, embed };
  return isWork(work) ? work : null;
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

export async function toHash(work: Work): Promise<string> {
  const compressed = new Blob([JSON.stringify(toStored(work))]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(compressed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#${FORMAT}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

async function decode(base64: string): Promise<unknown> {
  const compressed = new Blob([fromBase64(base64.replaceAll("-", "+").replaceAll("_", "/"))]).stream();
  const reader = compressed.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: BlobPart[] = [];
  for (let bytes = 0; bytes <= MAX_BYTES; ) {
    const { value } = await reader.read();
    if (!value) return JSON.parse(await new Blob(chunks).text());
    chunks.push(value);
    bytes += value.length;
  }
  return reader.cancel();
}

/** Returns the work in a hash, or a message that says why the link cannot be opened. */
export async function fromHash(hash: string): Promise<Work | string> {
  const [, format, base64] = /^#(\d+)\.([\w-]*)/.exec(hash) ?? [];
  if (Number(format) > Number(FORMAT)) return "This link was made by a newer Augury. Open it in the latest workbench.";
  const stored = await decode(base64 ?? "").catch(() => null);
  return fromStored(stored) ?? "This link is damaged, or holds over 4 MB. It may have been cut short when it was copied: ask for it again.";
}
