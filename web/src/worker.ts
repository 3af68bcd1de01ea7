// This script runs in a web worker, and passes JSON between the page and the WebAssembly engine.
// The first message from the page is the compiled module, and each later one is a request.

interface Exports {
  memory: WebAssembly.Memory;
  allocate(length: number): number;
  handle_request(address: number, length: number): void;
}

let engine: Exports;

// WebAssembly addresses are unsigned but reach JavaScript as signed numbers, so `>>> 0` converts them back.
const bytes = (address: number, length: number): Uint8Array => new Uint8Array(engine.memory.buffer, address >>> 0, length);

function start(module: WebAssembly.Module): Exports {
  const imports: WebAssembly.Imports = {
    page: { post_message: (address: number, length: number) => postMessage(JSON.parse(new TextDecoder().decode(bytes(address, length)))) },
  };
  // The plotters crate imports browser functions to measure text. Augury never calls them, so stubs are enough.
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
  const address = engine.allocate(request.length);
  bytes(address, request.length).set(request);
  engine.handle_request(address, request.length);
};

export {};
