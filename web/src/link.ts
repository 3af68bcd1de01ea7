// A link ends in #1. and then the work: JSON, deflated with a checksum, in URL-safe Base64.

import { isWork, type Work } from "./work";

const FORMAT = "1";
/** A short link can unpack to gigabytes. */
const MOST_BYTES = 4_000_000;

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return bytes;
}

export async function toHash(work: Work): Promise<string> {
  const packed = new Blob([JSON.stringify(work)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#${FORMAT}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

async function unpack(base64: string): Promise<unknown> {
  const packed = new Blob([fromBase64(base64.replaceAll("-", "+").replaceAll("_", "/"))]).stream();
  const reader = packed.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks: BlobPart[] = [];
  for (let bytes = 0; bytes <= MOST_BYTES; ) {
    const { value } = await reader.read();
    if (!value) return JSON.parse(await new Blob(chunks).text());
    chunks.push(value);
    bytes += value.length;
  }
  return reader.cancel();
}

/** The work, or else why the link cannot be opened. */
export async function fromHash(hash: string): Promise<Work | string> {
  const [, format, base64] = /^#(\d+)\.([\w-]*)/.exec(hash) ?? [];
  if (Number(format) > Number(FORMAT)) return "This link was made by a newer Augury. Open it in the latest workbench.";
  const work = await unpack(base64 ?? "").catch(() => null);
  return isWork(work) ? work : "This link is damaged, or holds over 4 MB. It may have been cut short when it was copied: ask for it again.";
}
