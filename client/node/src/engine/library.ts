// libsinew as WebAssembly: the one instance that all scenes share, and the way into its memory.
import { type Source, bytesOf } from '../download.js';
import { SinewError, statusOf } from '../errors.js';
import { compileEmbedded, instantiate } from '../wasm/instantiate.js';

export type Pointer = number;

type Make = (from: Pointer, size: number, settings: Pointer, count: number, out: Pointer) => number;
type Call = (scene: Pointer, request: Pointer, size: number, out: Pointer) => number;

/** The functions of sinew.h, and what Emscripten adds. */
export interface Exports {
  HEAPU8: Uint8Array;
  HEAPU32: Uint32Array;
  UTF8ToString: (text: Pointer) => string;
  _malloc: (size: number) => Pointer;
  _free: (memory: Pointer) => void;
  _sinew_last_error: () => Pointer;
  _sinew_scene_create: Make;
  _sinew_scene_restore: Make;
  _sinew_scene_destroy: (scene: Pointer) => void;
  _sinew_scene_step: Call;
  _sinew_scene_inspect: Call;
  _sinew_scene_raycast: Call;
  _sinew_scene_snapshot: (scene: Pointer, out: Pointer) => number;
  _sinew_checkpoint_create: (out: Pointer) => number;
  _sinew_checkpoint_destroy: (checkpoint: Pointer) => void;
  _sinew_scene_save: (scene: Pointer, checkpoint: Pointer) => number;
  _sinew_scene_roll_back: (scene: Pointer, checkpoint: Pointer) => number;
}

const OUT_BYTES = 64;

export class Library {
  readonly exports: Exports;
  /** Room for a call's out-parameters. */
  readonly out: Pointer;

  constructor(exports: Exports) {
    this.exports = exports;
    this.out = exports._malloc(OUT_BYTES);
  }

  /** Any call can grow the memory, which empties every earlier view of it. */
  get heap(): Uint8Array {
    return this.exports.HEAPU8;
  }

  /** Lends `use` a copy of `bytes` in the library's memory. */
  withBytes<Result>(bytes: Uint8Array, use: (copy: Pointer, size: number) => Result): Result {
    const copy = bytes.length < 2 ** 31 ? this.exports._malloc(bytes.length || 1) : 0;
    if (!copy) {
      throw new SinewError(
        'RESOURCE_EXHAUSTED',
        `out-of-memory: no room for ${bytes.length} bytes; close the scenes that are not in use`,
      );
    }
    try {
      this.heap.set(bytes, copy);
      return use(copy, bytes.length);
    } finally {
      this.exports._free(copy);
    }
  }

  check(status: number): void {
    if (status) throw new SinewError(statusOf(status), this.text(this.exports._sinew_last_error()));
  }

  text(text: Pointer): string {
    return this.exports.UTF8ToString(text);
  }

  outPointer(): Pointer {
    return this.exports.HEAPU32[this.out / 4] ?? 0;
  }

  /** A copy of what the sinew_bytes at `out` holds. */
  outBytes(): Uint8Array {
    const [data, size] = [this.outPointer(), this.exports.HEAPU32[this.out / 4 + 1] ?? 0];
    return this.heap.slice(data, data + size);
  }
}

let loading: Promise<Library> | undefined;

async function compile(wasm?: Source | WebAssembly.Module): Promise<WebAssembly.Module> {
  if (!wasm) return compileEmbedded((await import('../wasm/engine_binary.js')).default);
  return wasm instanceof WebAssembly.Module ? wasm : WebAssembly.compile(await bytesOf(wasm));
}

/** Loads it once, or again after a failure. */
export function loadLibrary(wasm?: Source | WebAssembly.Module): Promise<Library> {
  loading ??= Promise.all([import('../wasm/engine_glue.js'), compile(wasm)])
    .then(async ([glue, module]) => new Library(await instantiate(glue.default, module)))
    .catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
  return loading;
}

/**
 * Loads the engine now, which the first scene would otherwise do. `wasm` is your own copy of
 * `sinew-client/sinew.wasm`, in place of the one in the bundle. Only the first call reads it.
 */
export async function loadEngine(wasm?: Source | WebAssembly.Module): Promise<void> {
  await loadLibrary(wasm);
}
