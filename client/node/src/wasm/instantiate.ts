// Starts a module that Emscripten built.
import { SinewError } from '../errors.js';

interface GlueOptions {
  instantiateWasm(imports: WebAssembly.Imports, done: (made: WebAssembly.Instance) => void): void;
}

/** Emscripten's function that makes an instance. Undefined in a package made without the build. */
export type Glue<Exports> = ((options: GlueOptions) => Promise<Exports>) | undefined;

const notBuilt = (): SinewError =>
  new SinewError(
    'UNIMPLEMENTED',
    'no-engine: this package was made without WebAssembly; make it with ./dev package',
  );

/** `binary` is as embed.js writes it. */
export async function compileEmbedded(binary: string): Promise<WebAssembly.Module> {
  if (!binary) throw notBuilt();
  const text = atob(binary);
  const gzipped = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) gzipped[i] = text.charCodeAt(i);
  const stream = new Blob([gzipped]).stream().pipeThrough(new DecompressionStream('gzip'));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

export function instantiate<Exports>(
  glue: Glue<Exports>,
  module: WebAssembly.Module,
): Promise<Exports> {
  return new Promise((resolve, reject) => {
    if (!glue) throw notBuilt();
    glue({
      instantiateWasm: (imports, done) =>
        void WebAssembly.instantiate(module, imports).then(done).catch(reject),
    }).then(resolve, reject);
  });
}
