// The first message is the compiled engine, and each later one a request for it.

interface Exports {
  memory: WebAssembly.Memory;
  reserve(length: number): number;
  serve(at: number, length: number): void;
}

let engine: Exports;

// An address is unsigned, and reaches JavaScript signed.
const bytes = (at: number, length: number): Uint8Array => new Uint8Array(engine.memory.buffer, at >>> 0, length);

function start(module: WebAssembly.Module): Exports {
  const imports: WebAssembly.Imports = {
    page: { hear: (at: number, length: number) => postMessage(JSON.parse(new TextDecoder().decode(bytes(at, length)))) },
  };
  // plotters links in its own way of measuring text in a window, which Augury never uses.
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    (imports[from] ??= {})[name] ??= () => {
      throw new Error(`${name} is not provided`);
    };
  }
  return new WebAssembly.Instance(module, imports).exports as unknown as Exports;
}

onmessage = ({ data }: MessageEvent<WebAssembly.Module | string>) => {
  if (typeof data !== "string") {
    engine = start(data);
    return;
  }
  const request = new TextEncoder().encode(data);
  const at = engine.reserve(request.length);
  bytes(at, request.length).set(request);
  engine.serve(at, request.length);
};

export {};
