// Places a scene on one server, and opens the stream that ticks it.
import { SinewError, notAFrame, orFailure, quoted } from './errors.js';
import { IkService, type Tick, TickSchema } from './generated/v1.js';
import { type TickInit, encode } from './messages.js';
import { StreamCall } from './stream_call.js';
import type { Transport } from './transport.js';

const rpc = IkService.method;

/** The stream that ticks a scene. It starts with no tick in flight. */
export interface WriterStream {
  transport: Transport;
  stream: StreamCall;
  /** Of the scene's last tick. */
  number: bigint;
  /** The scene was found as it had been left. Otherwise it is the opening. */
  tookOver: boolean;
}

/** How far the client has got, as tick numbers. */
export interface TickWatermarks {
  /** The last tick that the opening already includes. */
  opening: bigint;
  /** The last tick whose frame has arrived. */
  answered: bigint;
  /** The last tick that was sent to any server. */
  sent: bigint;
}

/** Whether the network or the server caused `failure`, so that another attempt may succeed. */
export function isTransient({ status, code }: SinewError): boolean {
  if (status === 'NOT_FOUND') return code !== 'scene-deleted';
  // The last three are how a stream ends when a proxy resets it.
  return ['UNAVAILABLE', 'DEADLINE_EXCEEDED', 'CANCELLED', 'INTERNAL', 'UNKNOWN'].includes(status);
}

export class Placement {
  readonly #transport: Transport;
  readonly #opening: Tick;
  readonly #id: string;
  readonly #patienceMs: () => number;

  /** `opening` is as in TickLog. */
  constructor(transport: Transport, opening: Tick, patienceMs: () => number) {
    this.#transport = transport;
    this.#opening = opening;
    this.#id = opening.scene;
    this.#patienceMs = patienceMs;
  }

  /** `create` alone would not do: a server takes the same opening from another for a retry. */
  async checkFree(): Promise<void> {
    const found = await orFailure(this.#lastNumber());
    if (found instanceof SinewError) {
      if (found.status === 'NOT_FOUND') return;
      throw found;
    }
    throw new SinewError(
      'ALREADY_EXISTS',
      `scene-exists: there is already a scene ${quoted(this.#id)}; delete it, or choose another id`,
    );
  }

  create(): Promise<WriterStream> {
    return this.#handshake(this.#opening);
  }

  /** Creates the scene, takes it over or replaces it. ABORTED if someone else has ticked it. */
  async resume(watermarks: TickWatermarks): Promise<WriterStream> {
    // It creates before it looks, since a proxy sends a look to the server that is being left.
    const writer = await this.create().catch((error: unknown) => {
      if (!(error instanceof SinewError && error.status === 'ALREADY_EXISTS')) throw error;
      return this.#reclaim(watermarks);
    });
    if (writer.number === (writer.tookOver ? watermarks.answered : watermarks.opening))
      return writer;
    // A tick that was held up on the old stream has arrived. The next attempt will see it.
    writer.stream.cancel();
    const words = `conflict: the scene moved to tick ${writer.number} as it was resumed`;
    throw new SinewError('UNAVAILABLE', words);
  }

  /** Casting no rays is the cheapest call that leaves the writer alone. */
  async #lastNumber(): Promise<bigint> {
    return (await this.#transport.call(rpc.raycast, { id: this.#id }, this.#id)).lastNumber;
  }

  async #reclaim({ answered, sent }: TickWatermarks): Promise<WriterStream> {
    const id = this.#id;
    const found = await this.#lastNumber();
    if (found > sent) {
      throw new SinewError(
        'ABORTED',
        `taken-over: scene ${quoted(id)} is at tick ${found}, and this writer sent none past ` +
          `${sent}; a scene has one writer`,
      );
    }
    if (found === answered) return { ...(await this.#takeOver()), tookOver: true };

    // Either frames were lost on the way, or this is a copy that an earlier move left behind.
    if (!this.#opening.open && (await this.#replace())) return this.#takeOver();
    await this.#transport.call(rpc.deleteScene, { id }, id);
    return this.create();
  }

  /** False if the server lacks the room, which is that for two of the scene. */
  async #replace(): Promise<boolean> {
    const request = { id: this.#id, snapshot: this.#opening.restore };
    const outcome = await orFailure(this.#transport.call(rpc.restore, request, this.#id));
    if (!(outcome instanceof SinewError)) return true;
    if (outcome.status === 'RESOURCE_EXHAUSTED') return false;
    throw outcome;
  }

  #takeOver(): Promise<WriterStream> {
    return this.#handshake({ scene: this.#id, heartbeat: true });
  }

  async #handshake(heartbeat: TickInit): Promise<WriterStream> {
    const stream = new StreamCall(this.#transport, this.#id, this.#patienceMs);
    stream.write(encode(TickSchema, heartbeat));
    const frame = await stream.next();
    if (frame.heartbeat) {
      return { transport: this.#transport, stream, number: frame.number, tookOver: false };
    }
    stream.cancel();
    throw notAFrame();
  }
}
