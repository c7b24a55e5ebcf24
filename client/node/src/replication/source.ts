// Replication on the game's server: frames in, and packets for each viewer out.
import type { MessageInitShape } from '@bufbuild/protobuf';

import { toColumn } from '../columns.js';
import { Handle } from '../engine/handle.js';
import { type Library, type Pointer, loadLibrary } from '../engine/library.js';
import { FrameSchema, SceneSchema, TickSchema } from '../generated/v1.js';
import { type TickInit, encode } from '../messages.js';
import { type Bytes, MOST_PACKET_BYTES, asUint64, callsOf, refusalOf } from './calls.js';

export interface ReplicationSourceOptions {
  /** How far any bone or socket may arrive from its place in the world. Default 0.01. */
  toleranceMetres?: number;
}

/** Follows one scene, whose output must have `bones` of MOVING or ALL. */
export class ReplicationSource {
  readonly #library: Library;
  readonly #handle: Handle;

  private constructor(library: Library, source: Pointer) {
    this.#library = library;
    this.#handle = new Handle('source', source, callsOf(library)._sinew_source_destroy);
  }

  /** `scene` is the description that the scene was created from. */
  static async create(
    scene: MessageInitShape<typeof SceneSchema>,
    { toleranceMetres = 0 }: ReplicationSourceOptions = {},
  ): Promise<ReplicationSource> {
    const description = encode(SceneSchema, scene);
    const library = await loadLibrary();
    library.withBytes(description, (bytes, size) =>
      library.check(
        callsOf(library)._sinew_source_create(bytes, size, toleranceMetres, library.out),
      ),
    );
    return new ReplicationSource(library, library.outPointer());
  }

  /** Takes every tick, in order, with the frame that answered it. */
  add(tick: TickInit, frame: MessageInitShape<typeof FrameSchema>): void {
    const [library, source] = [this.#library, this.#handle.pointer];
    library.withBytes(encode(TickSchema, tick), (...ofTick) =>
      library.withBytes(encode(FrameSchema, frame), (...ofFrame) =>
        library.check(callsOf(library)._sinew_source_add(source, ...ofTick, ...ofFrame)),
      ),
    );
  }

  /** A new encoder, for one viewer. */
  encoder(): ReplicationEncoder {
    const library = this.#library;
    library.check(callsOf(library)._sinew_encoder_create(this.#handle.pointer, library.out));
    return new ReplicationEncoder(library, library.outPointer());
  }

  /** Its memory is freed once its encoders are closed too. */
  close(): void {
    this.#handle.close();
  }
}

/** One viewer's packets. ReplicationSource.encoder makes it. */
export class ReplicationEncoder {
  readonly #library: Library;
  readonly #handle: Handle;
  #refusal = '';

  constructor(library: Library, encoder: Pointer) {
    this.#library = library;
    this.#handle = new Handle('encoder', encoder, callsOf(library)._sinew_encoder_destroy);
  }

  /** For the viewer's decoder. Send it reliably, first, and again after a tick that has `rigs`. */
  setup(): Uint8Array {
    const library = this.#library;
    library.check(callsOf(library)._sinew_encoder_setup(this.#handle.pointer, library.out));
    return library.outBytes();
  }

  /** Where the viewer is. Beyond `detailDistance`, the tolerance grows with the distance. */
  place(
    { x = 0, y = 0, z = 0 }: { x?: number; y?: number; z?: number },
    { detailDistance = 0 }: { detailDistance?: number } = {},
  ): void {
    const [library, encoder] = [this.#library, this.#handle.pointer];
    library.check(callsOf(library)._sinew_encoder_place(encoder, x, y, z, detailDistance));
  }

  /** The viewer is sent nothing of any other session. It replaces either earlier call. */
  showOnly(sessions: Iterable<bigint | number>): void {
    this.#show('_sinew_encoder_show_only', sessions);
  }

  /** The viewer is sent nothing of these sessions. It replaces either earlier call. */
  showAllBut(sessions: Iterable<bigint | number>): void {
    this.#show('_sinew_encoder_show_all_but', sessions);
  }

  /**
   * A packet of the source's last frame, with the nearest and stalest characters that fit. More
   * calls for the same frame give those that are left, and then undefined.
   */
  encode(maxBytes = 1200): Uint8Array | undefined {
    const [library, encoder] = [this.#library, this.#handle.pointer];
    const most = Math.min(Math.max(maxBytes, 0), MOST_PACKET_BYTES);
    library.check(callsOf(library)._sinew_encoder_encode(encoder, most, library.out));
    const packet = library.outBytes();
    return packet.length > 0 ? packet : undefined;
  }

  /** False, and nothing changes, unless it is from this encoder's decoder. */
  acknowledge(acknowledgement: Bytes): boolean {
    const [library, encoder] = [this.#library, this.#handle.pointer];
    this.#refusal = refusalOf(library, 'acknowledgement', acknowledgement, (bytes, size) =>
      callsOf(library)._sinew_encoder_acknowledge(encoder, bytes, size),
    );
    return !this.#refusal;
  }

  /** Why the last acknowledgement was refused, or else ''. */
  get refusal(): string {
    return this.#refusal;
  }

  close(): void {
    this.#handle.close();
  }

  #show(
    name: `_sinew_encoder_show_${'only' | 'all_but'}`,
    sessions: Iterable<bigint | number>,
  ): void {
    const [library, encoder] = [this.#library, this.#handle.pointer];
    const ids = BigUint64Array.from([...sessions].map((id) => asUint64('sessions', id)));
    library.withBytes(toColumn(ids), (copy) =>
      library.check(callsOf(library)[name](encoder, copy, ids.length)),
    );
  }
}
