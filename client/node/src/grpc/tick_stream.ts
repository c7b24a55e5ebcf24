// Ticks out, frames back.
import { type Frame, TickSchema } from '../generated/v1.js';
import { type TickInit, encode, sceneOf } from '../messages.js';
import { noFrameDue } from './failures.js';
import { StreamCall, streamClosed } from './stream_call.js';
import type { Transport } from './transport.js';

/**
 * One scene's stream, from `Client.openStream`. Calls act in the order that they are made, awaited
 * or not. Once it has ended, `receive` gives the frames that had arrived, and then the reason.
 */
export class TickStream {
  readonly #transport: Transport;
  #call: StreamCall | undefined;
  #pending = 0;
  #closed: Promise<void> | undefined;

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** How many ticks were sent whose frames have not been asked for. */
  get pending(): number {
    return this.#pending;
  }

  /** `send`, then `receive`. */
  async step(tick: TickInit): Promise<Frame> {
    const wire = encode(TickSchema, tick);
    const call = this.#callFor(tick);
    call.write(wire);
    return (await call.next()).frame;
  }

  /** Copies the tick at once, and waits for the connection to take it, but not for its frame. */
  async send(tick: TickInit): Promise<void> {
    const wire = encode(TickSchema, tick);
    const call = this.#callFor(tick);
    ++this.#pending;
    return call.send(wire);
  }

  /** Waits for the next frame. */
  async receive(): Promise<Frame> {
    if (!this.#call || this.#pending === 0) throw this.#whyEnded() ?? noFrameDue();
    --this.#pending;
    return (await this.#call.next()).frame;
  }

  /** Ends the stream, and resolves if every tick was answered. The scene stays on the server. */
  close(): Promise<void> {
    return (this.#closed ??= this.#call?.finish() ?? Promise.resolve());
  }

  /** Ends the stream at once. */
  cancel(): void {
    if (this.#call) this.#call.cancel();
    else this.#closed = Promise.resolve();
  }

  #whyEnded(): Error | undefined {
    return this.#call?.end ?? (this.#closed && streamClosed());
  }

  /** The headers name the scene, so the call waits for the first tick. */
  #callFor(tick: TickInit): StreamCall {
    const end = this.#whyEnded();
    if (end) throw end;
    const transport = this.#transport;
    return (this.#call ??= new StreamCall(transport, sceneOf(tick), () => transport.callTimeoutMs));
  }
}
