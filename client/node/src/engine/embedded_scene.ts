// A scene in this process, solved by the server's own engine.
import type { DescMessage, MessageInitShape } from '@bufbuild/protobuf';

import { invalid } from '../errors.js';
import {
  type Frame,
  FrameSchema,
  InspectSceneRequestSchema,
  RaycastRequestSchema,
  type RaycastResponse,
  RaycastResponseSchema,
  SceneSchema,
  TickSchema,
} from '../generated/v1.js';
import { type TickInit, concatenate, decode, encode } from '../messages.js';
import { Handle } from './handle.js';
import { type Exports, type Library, type Pointer, loadLibrary } from './library.js';

/** Limits of rigs and scenes by their names, such as `{ sessions: 500 }`. */
export type Limits = Readonly<Record<string, number>>;

/** The layout of sinew_setting. */
const SETTING = { bytes: 16, name: 0, value: 8 };

/** Lends `use` an array of sinew_setting. The names lie after it. */
function withSettings(
  library: Library,
  limits: Limits,
  use: (settings: Pointer, count: number) => number,
): number {
  const settings = Object.entries(limits).map(([name, value]) => {
    if (Number.isSafeInteger(value) && value >= 0) {
      return { name: new TextEncoder().encode(`${name}\0`), value: BigInt(value) };
    }
    throw invalid(`out-of-range: ${name}: it is ${value}; give a whole number from 0`);
  });
  const table = new Uint8Array(SETTING.bytes * settings.length);
  return library.withBytes(concatenate([table, ...settings.map(({ name }) => name)]), (start) => {
    const view = new DataView(library.heap.buffer, start);
    let text = start + table.length;
    for (const [i, { name, value }] of settings.entries()) {
      view.setUint32(SETTING.bytes * i + SETTING.name, text, true);
      view.setBigUint64(SETTING.bytes * i + SETTING.value, value, true);
      text += name.length;
    }
    return use(start, settings.length);
  });
}

/** A scene as it was, for that scene's `rollBack`. */
export interface Checkpoint {
  /** Frees its memory. */
  close(): void;
}

class CheckpointHandle extends Handle implements Checkpoint {
  static pointerOf(checkpoint: Checkpoint): Pointer {
    if (checkpoint instanceof CheckpointHandle) return checkpoint.pointer;
    throw invalid('wrong-type: checkpoint: give what save returned');
  }

  constructor(library: Library) {
    library.check(library.exports._sinew_checkpoint_create(library.out));
    super('checkpoint', library.outPointer(), library.exports._sinew_checkpoint_destroy);
  }
}

/** Its frames have the bits that a server's would, and are the caller's to keep. */
export class EmbeddedScene {
  readonly #library: Library;
  readonly #handle: Handle;

  private constructor(
    library: Library,
    make: Exports['_sinew_scene_create'],
    source: Uint8Array,
    limits: Limits,
  ) {
    library.check(
      library.withBytes(source, (bytes, size) =>
        withSettings(library, limits, (settings, count) =>
          make(bytes, size, settings, count, library.out),
        ),
      ),
    );
    this.#library = library;
    this.#handle = new Handle('scene', library.outPointer(), library.exports._sinew_scene_destroy);
  }

  static async create(
    scene: MessageInitShape<typeof SceneSchema>,
    limits: Limits = {},
  ): Promise<EmbeddedScene> {
    const description = encode(SceneSchema, scene);
    const library = await loadLibrary();
    return new EmbeddedScene(library, library.exports._sinew_scene_create, description, limits);
  }

  /** From a snapshot of any scene, embedded or on a server. */
  static async restore(snapshot: Uint8Array, limits: Limits = {}): Promise<EmbeddedScene> {
    if (!(snapshot instanceof Uint8Array)) throw invalid('wrong-type: snapshot: give a Uint8Array');
    const library = await loadLibrary();
    return new EmbeddedScene(library, library.exports._sinew_scene_restore, snapshot, limits);
  }

  /** Faults in the tick's contents are problems in the frame. If it throws, nothing was applied. */
  step(tick: TickInit = {}): Frame {
    return decode(FrameSchema, this.#call('_sinew_scene_step', TickSchema, tick));
  }

  /** The sessions as they are, in any output. It changes nothing. */
  inspect(request: MessageInitShape<typeof InspectSceneRequestSchema> = {}): Frame {
    const answer = this.#call('_sinew_scene_inspect', InspectSceneRequestSchema, request);
    return decode(FrameSchema, answer);
  }

  raycast(request: MessageInitShape<typeof RaycastRequestSchema>): RaycastResponse {
    const answer = this.#call('_sinew_scene_raycast', RaycastRequestSchema, request);
    return decode(RaycastResponseSchema, answer);
  }

  /** The whole scene, for any process, server or later version. */
  snapshot(): Uint8Array {
    const library = this.#library;
    library.check(library.exports._sinew_scene_snapshot(this.#handle.pointer, library.out));
    return library.outBytes();
  }

  /** Far cheaper than a snapshot. Saving `into` an earlier checkpoint reuses its memory. */
  save(into: Checkpoint = new CheckpointHandle(this.#library)): Checkpoint {
    const [library, checkpoint] = [this.#library, CheckpointHandle.pointerOf(into)];
    library.check(library.exports._sinew_scene_save(this.#handle.pointer, checkpoint));
    return into;
  }

  /** Makes the scene what it was then, tick number included, as often as asked. */
  rollBack(to: Checkpoint): void {
    const [library, checkpoint] = [this.#library, CheckpointHandle.pointerOf(to)];
    library.check(library.exports._sinew_scene_roll_back(this.#handle.pointer, checkpoint));
  }

  /** Frees its memory, of which the garbage collector does not know the size. */
  close(): void {
    this.#handle.close();
  }

  #call<Schema extends DescMessage>(
    name: `_sinew_scene_${'step' | 'inspect' | 'raycast'}`,
    schema: Schema,
    request: MessageInitShape<Schema>,
  ): Uint8Array {
    const [library, scene] = [this.#library, this.#handle.pointer];
    library.withBytes(encode(schema, request), (bytes, size) =>
      library.check(library.exports[name](scene, bytes, size, library.out)),
    );
    return library.outBytes();
  }
}
