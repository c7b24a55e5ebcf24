// One call of the RPC Stream: encoded ticks out, frames back, and an end if it falls silent.
import { type ClientDuplexStream, type StatusObject, status } from '@grpc/grpc-js';

import { SinewError } from '../errors.js';
import { type Frame, FrameSchema } from '../generated/v1.js';
import { decode } from '../messages.js';
import { AsyncQueue } from './async_queue.js';
import { fromGrpc, notAFrame } from './failures.js';
import type { Transport } from './transport.js';

/**
 * A silence is counted in this many timeouts. While the program blocks its event loop no frame can
 * be read, and however long that lasts, it counts as one.
 */
const SLICES = 8;

export const streamClosed = (): SinewError =>
  new SinewError('FAILED_PRECONDITION', 'stream-closed: open another stream');

export interface SizedFrame {
  frame: Frame;
  wireBytes: number;
}

/** It always reads, since a server stops taking ticks while its frames are not taken. */
export class StreamCall {
  readonly #call: ClientDuplexStream<Uint8Array, Uint8Array>;
  readonly #patienceMs: () => number;
  readonly #frames = new AsyncQueue<SizedFrame>();
  readonly #written = new AsyncQueue<void>();
  readonly #finished = new AsyncQueue<void>();
  #unanswered = 0;
  #watchdog: NodeJS.Timeout | undefined;
  #end: SinewError | undefined;

  /** `patienceMs` says how long the next frame may take. */
  constructor(transport: Transport, scene: string | undefined, patienceMs: () => number) {
    this.#patienceMs = patienceMs;
    this.#call = transport.stream(scene);
    this.#call.on('data', (wire: Uint8Array) => this.#onFrame(wire));
    this.#call.on('error', () => undefined); // The status says the same.
    // The status can overtake frames that are still in the stream's buffer.
    this.#call.on('status', (last: StatusObject) => this.#call.on('end', () => this.#onEnd(last)));
  }

  /** Why it has ended, if it has. */
  get end(): SinewError | undefined {
    return this.#end;
  }

  write(wire: Uint8Array, onWritten?: () => void): void {
    if (this.#end) return;
    if (this.#unanswered++ === 0) this.#watch(true);
    this.#call.write(wire, onWritten);
  }

  /** Writes, and waits until the connection has taken the bytes. */
  send(wire: Uint8Array): Promise<void> {
    this.write(wire, () => this.#written.put());
    return this.#written.take();
  }

  /** The frames that arrived come first, and then the reason for the end. */
  next(): Promise<SizedFrame> {
    return this.#frames.take();
  }

  /** Closes this side, and resolves if the server then ends with OK. Call it once. */
  finish(): Promise<void> {
    if (!this.#end) {
      this.#call.end();
      this.#watch(true);
    }
    return this.#finished.take();
  }

  cancel(reason = new SinewError('CANCELLED', 'cancelled: the stream was cancelled')): void {
    if (this.#end) return;
    this.#end = reason;
    this.#watch(false);
    for (const queue of [this.#frames, this.#written, this.#finished]) queue.end(reason);
    this.#call.cancel();
  }

  #onFrame(wire: Uint8Array): void {
    if (this.#end) return;
    this.#watch(--this.#unanswered > 0 || this.#call.writableEnded);
    try {
      this.#frames.put({ frame: decode(FrameSchema, wire), wireBytes: wire.length });
    } catch {
      this.cancel(notAFrame());
    }
  }

  #onEnd(last: StatusObject): void {
    if (last.code !== status.OK) return this.cancel(fromGrpc(last));
    if (!this.#call.writableEnded) {
      return this.cancel(new SinewError('UNAVAILABLE', 'stream-closed: the server ended it'));
    }
    if (!this.#end) this.#finished.put();
    this.cancel(streamClosed());
  }

  #watch(waiting: boolean): void {
    clearInterval(this.#watchdog);
    if (!waiting) return;
    const patienceMs = this.#patienceMs();
    let slices = 0;
    this.#watchdog = setInterval(() => {
      if (++slices < SLICES) return;
      const words = `timeout: no frame came for ${patienceMs / 1000} s`;
      this.cancel(new SinewError('DEADLINE_EXCEEDED', words));
    }, patienceMs / SLICES);
  }
}
