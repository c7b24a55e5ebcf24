// Replication on the player's machine: packets in, and a pose for any time out.
import { Handle } from '../engine/handle.js';
import { type Library, type Pointer, loadLibrary } from '../engine/library.js';
import { invalid } from '../errors.js';
import { ReplicationSetupSchema, type ReplicationSetup_Skeleton } from '../generated/v1.js';
import { decode } from '../messages.js';
import { type Bytes, asBytes, asUint64, callsOf, refusalOf } from './calls.js';

type Vector = Record<'x' | 'y' | 'z', number>;

/** A time in the scene, as a ray asks about it. */
export interface Moment {
  tick: bigint;
  fraction: number;
}

/** One character. Its moment is the view's, unless it is sent less often than packets are. */
export interface ReplicatedPose extends Moment {
  id: bigint;
  rig: string;
  /** An index into the decoder's `skeletons`. */
  skeleton: number;
  /** It appeared, or was teleported, since the last `sample`. */
  jumped: boolean;
  /** In world space. */
  root: { translation: Vector; rotation: Vector & { w: number }; scale: Vector };
  /** 4, 3 and 3 numbers for every bone, in its parent's space. */
  pose: Record<'rotations' | 'translations' | 'scales', Float32Array>;
}

/** What to draw. It is the caller's to keep. The tick is 0 before the first packet. */
export interface ReplicatedView extends Moment {
  /** By rising id. */
  poses: ReplicatedPose[];
}

export interface ReplicationDecoderOptions {
  /** How far behind the arriving packets it draws, up to 1. Default: 2.5 packets' time. */
  delaySeconds?: number;
}

/** The layouts of sinew_view and sinew_pose. */
const VIEW = { tick: 0, fraction: 8, poses: 16, count: 20 };
const POSE = {
  bytes: 104,
  id: 0,
  tick: 8,
  fraction: 16,
  position: 24,
  rotation: 48,
  scale: 64,
  skeleton: 76,
  bones: 80,
  jumped: 84,
  rotations: 92,
  translations: 96,
  scales: 100,
};

function readPose(
  memory: DataView,
  at: Pointer,
  skeletons: readonly ReplicationSetup_Skeleton[],
): ReplicatedPose {
  const whole = (offset: number): number => memory.getUint32(at + offset, true);
  const double = (offset: number, i = 0): number => memory.getFloat64(at + offset + 8 * i, true);
  const float = (offset: number, i: number): number => memory.getFloat32(at + offset + 4 * i, true);
  const vector = (read: typeof float, offset: number): Vector => ({
    x: read(offset, 0),
    y: read(offset, 1),
    z: read(offset, 2),
  });
  const ofBones = (offset: number, width: number): Float32Array =>
    new Float32Array(memory.buffer, whole(offset), width * whole(POSE.bones)).slice();
  return {
    id: memory.getBigUint64(at + POSE.id, true),
    tick: memory.getBigUint64(at + POSE.tick, true),
    fraction: double(POSE.fraction),
    rig: skeletons[whole(POSE.skeleton)]?.rig ?? '',
    skeleton: whole(POSE.skeleton),
    jumped: whole(POSE.jumped) !== 0,
    root: {
      translation: vector(double, POSE.position),
      rotation: { ...vector(float, POSE.rotation), w: float(POSE.rotation, 3) },
      scale: vector(float, POSE.scale),
    },
    pose: {
      rotations: ofBones(POSE.rotations, 4),
      translations: ofBones(POSE.translations, 3),
      scales: ofBones(POSE.scales, 3),
    },
  };
}

/** Reads one encoder's packets. Times are seconds of a steady clock: `performance.now() / 1000`. */
export class ReplicationDecoder {
  readonly #library: Library;
  readonly #handle: Handle;
  #skeletons: readonly ReplicationSetup_Skeleton[] = [];
  #refusal = '';

  private constructor(library: Library, setup: Uint8Array, delaySeconds: number) {
    const calls = callsOf(library);
    library.withBytes(setup, (bytes, size) =>
      library.check(calls._sinew_decoder_create(bytes, size, delaySeconds, library.out)),
    );
    this.#library = library;
    this.#handle = new Handle('decoder', library.outPointer(), calls._sinew_decoder_destroy);
    this.#learn(setup);
  }

  /** `setup` is what the encoder's `setup` returned. */
  static async create(
    setup: Bytes,
    { delaySeconds = 0 }: ReplicationDecoderOptions = {},
  ): Promise<ReplicationDecoder> {
    const copy = new Uint8Array(asBytes('setup', setup));
    return new ReplicationDecoder(await loadLibrary(), copy, delaySeconds);
  }

  /** Each rig's name and bones. */
  get skeletons(): readonly ReplicationSetup_Skeleton[] {
    return this.#skeletons;
  }

  /** Takes another setup of the same encoder's. */
  update(setup: Bytes): void {
    const [library, decoder] = [this.#library, this.#handle.pointer];
    library.withBytes(asBytes('setup', setup), (bytes, size) =>
      library.check(callsOf(library)._sinew_decoder_update(decoder, bytes, size)),
    );
    this.#learn(asBytes('setup', setup));
  }

  /** False, and nothing changes, if it is bad. One that is doubled or too late is only ignored. */
  receive(packet: Bytes, nowSeconds: number): boolean {
    const [library, decoder] = [this.#library, this.#handle.pointer];
    if (!Number.isFinite(nowSeconds)) {
      throw invalid(`out-of-range: nowSeconds: it is ${nowSeconds}; give performance.now() / 1000`);
    }
    this.#refusal = refusalOf(library, 'packet', packet, (bytes, size) =>
      callsOf(library)._sinew_decoder_receive(decoder, bytes, size, nowSeconds),
    );
    return !this.#refusal;
  }

  /** Why the last packet was refused, or else ''. */
  get refusal(): string {
    return this.#refusal;
  }

  /** For the encoder: after each packet, or with each input. Any may be lost. */
  acknowledgement(): Uint8Array {
    const [library, decoder] = [this.#library, this.#handle.pointer];
    library.check(callsOf(library)._sinew_decoder_acknowledgement(decoder, library.out));
    return library.outBytes();
  }

  /** What to draw now. Its moment never goes back. */
  sample(nowSeconds: number): ReplicatedView {
    const [library, decoder] = [this.#library, this.#handle.pointer];
    library.check(callsOf(library)._sinew_decoder_sample(decoder, nowSeconds, library.out));
    return this.#view();
  }

  /** A moment within the last second of packets, or else the nearest. It moves no clock. */
  sampleAt(tick: bigint | number, fraction = 0): ReplicatedView {
    const [library, decoder] = [this.#library, this.#handle.pointer];
    const whole = asUint64('tick', tick);
    library.check(callsOf(library)._sinew_decoder_sample_at(decoder, whole, fraction, library.out));
    return this.#view();
  }

  close(): void {
    this.#handle.close();
  }

  #learn(setup: Uint8Array): void {
    const { skeletons } = decode(ReplicationSetupSchema, setup);
    this.#skeletons = [...this.#skeletons, ...skeletons.slice(this.#skeletons.length)];
  }

  #view(): ReplicatedView {
    const { heap, out } = this.#library;
    const memory = new DataView(heap.buffer);
    const first = memory.getUint32(out + VIEW.poses, true);
    return {
      tick: memory.getBigUint64(out + VIEW.tick, true),
      fraction: memory.getFloat64(out + VIEW.fraction, true),
      poses: Array.from({ length: memory.getUint32(out + VIEW.count, true) }, (_, i) =>
        readPose(memory, first + i * POSE.bytes, this.#skeletons),
      ),
    };
  }
}
