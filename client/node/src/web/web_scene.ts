// One scene, ticked by unary calls.
import type { MessageInitShape } from '@bufbuild/protobuf';

import { SinewError } from '../errors.js';
import { type Frame, type Scene, SceneSchema, TickSchema } from '../generated/v1.js';
import { type TickInit, decode, encode } from '../messages.js';
import type { ServiceClient } from '../service_client.js';
import { isOutage } from './connect.js';

/** Node 18 has no global `crypto`, and an id is no secret. */
const randomId = (): string => [0, 1].map(() => Math.random().toString(36).slice(2)).join('');

/** It numbers its ticks and sends one at a time, so each applies once, however often it is sent. */
export class WebScene {
  readonly id: string;
  readonly #client: ServiceClient;
  readonly #description: Scene;
  #number = 0n;
  #queue: Promise<unknown> = Promise.resolve();
  /** After this, nobody knows whether the last tick was applied. */
  #end: SinewError | undefined;

  constructor(client: ServiceClient, description: MessageInitShape<typeof SceneSchema>) {
    this.#client = client;
    this.#description = decode(SceneSchema, encode(SceneSchema, description));
    this.id = this.#description.id ||= randomId();
  }

  /** It takes a copy of `tick`. Ticks that are not awaited apply in the order of the calls. */
  async step(tick: TickInit): Promise<Frame> {
    const copy = decode(TickSchema, encode(TickSchema, tick));
    return this.#inTurn(async () => {
      if (this.#end) throw this.#end;
      copy.scene = this.id;
      copy.number = copy.heartbeat ? 0n : this.#number + 1n;
      if (this.#number === 0n) copy.open = this.#description;
      try {
        const frame = await this.#client.step(copy);
        if (!copy.heartbeat) this.#number = copy.number;
        return frame;
      } catch (error) {
        if (error instanceof SinewError && isOutage(error)) this.#end = error;
        throw error;
      }
    });
  }

  /** Deletes the scene, after the ticks that are waiting. */
  close(): Promise<void> {
    return this.#inTurn(async () => {
      const there = this.#number > 0n && !this.#end;
      this.#end = new SinewError(
        'FAILED_PRECONDITION',
        'scene-closed: it was closed; open another',
      );
      if (there) await this.#client.deleteScene(this.id);
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => undefined);
    return result;
  }
}
