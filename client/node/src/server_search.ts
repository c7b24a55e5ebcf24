// Tries a scene's addresses in turn until one takes it.
import { setTimeout as sleep } from 'node:timers/promises';

import { SinewError, orFailure, quoted } from './errors.js';
import type { Tick } from './generated/v1.js';
import type { SceneSettings } from './options.js';
import { type WriterStream, Placement, isTransient } from './placement.js';
import { Transport } from './transport.js';

const FIRST_BACKOFF_MS = 20;
const LONGEST_BACKOFF_MS = 1000;

type Attempt = (server: Placement) => Promise<WriterStream>;

/**
 * A search lasts from the loss of a server until the scene has made progress on another. Its waits
 * grow all that time, however many servers take the scene and lose it again.
 */
export class ServerSearch {
  readonly #addresses: readonly string[];
  readonly #settings: SceneSettings;
  /** The last of each address. */
  readonly #failures = new Map<string, SinewError>();
  #current = 0;
  #next = 0;
  #deadline = 0;
  #patienceMs = 0;
  #backoffMs = 0;

  constructor(addresses: readonly string[], settings: SceneSettings) {
    this.#addresses = addresses;
    this.#settings = settings;
    this.reset();
  }

  /** The last that took the scene. */
  get address(): string {
    return this.#addresses[this.#current] ?? '';
  }

  get outOfTime(): boolean {
    return performance.now() >= this.#deadline;
  }

  /** Starts the clock and the waits again. */
  reset(): void {
    this.#failures.clear();
    this.#deadline = performance.now() + this.#settings.giveUpMs;
    this.#patienceMs = this.#settings.silenceMs;
    this.#backoffMs = FIRST_BACKOFF_MS;
  }

  /**
   * Notes why a writer has ended. A connection that broke is tried first; after a silence, a refusal
   * or a drain, which has no cause, the other addresses are.
   */
  lost(cause: SinewError | undefined): void {
    const silent = cause?.status === 'DEADLINE_EXCEEDED';
    if (silent) this.#doublePatience();
    const moveOn = silent || !cause || cause.status === 'RESOURCE_EXHAUSTED';
    this.#next = (this.#current + Number(moveOn)) % this.#addresses.length;
  }

  /** Creates the scene. It waits for servers that are away, but not for ones that refuse. */
  async findFirstServer(opening: Tick): Promise<WriterStream> {
    // Once an opening has gone unanswered, a scene that is found may be this one.
    let unanswered = false;
    const create: Attempt = async (server) => {
      if (!unanswered) await server.checkFree();
      return server.create().catch((error: unknown) => {
        unanswered ||=
          error instanceof SinewError && isTransient(error) && error.code !== 'draining';
        throw error;
      });
    };
    for (;;) {
      let worthWaiting = false;
      const writer = await this.round(opening, create, (failure) => {
        const full = failure.status === 'RESOURCE_EXHAUSTED';
        worthWaiting = isTransient(failure) || (worthWaiting && full);
        return worthWaiting || full;
      });
      if (!(writer instanceof SinewError)) return writer;
      if (!worthWaiting) throw writer;
      await this.backOff();
      if (this.outOfTime) throw this.giveUp(opening.scene, undefined);
    }
  }

  /** Tries each address once, while there is time and `shouldRetry` agrees. A failure is the last one's. */
  async round(
    opening: Tick,
    attempt: Attempt,
    shouldRetry: (failure: SinewError) => boolean,
  ): Promise<WriterStream | SinewError> {
    for (let tried = 1; ; ++tried) {
      const index = this.#next;
      const address = this.#addresses[index] ?? '';
      this.#next = (index + 1) % this.#addresses.length;
      const writer = await orFailure(this.#tryAt(address, opening, attempt));
      if (!(writer instanceof SinewError)) {
        this.#failures.delete(address);
        this.#current = index;
        return writer;
      }
      this.#failures.set(address, writer);
      if (writer.status === 'DEADLINE_EXCEEDED') this.#doublePatience();
      if (!shouldRetry(writer) || tried === this.#addresses.length || this.outOfTime) return writer;
    }
  }

  /** Waits between rounds, or for `signal`. It is random, so that a dead server's scenes spread. */
  async backOff(signal?: AbortSignal): Promise<void> {
    const waitMs = (this.#backoffMs * (1 + Math.random())) / 2;
    this.#backoffMs = Math.min(2 * this.#backoffMs, LONGEST_BACKOFF_MS);
    await sleep(waitMs, undefined, { signal }).catch(() => undefined);
  }

  giveUp(id: string, cause: SinewError | undefined): SinewError {
    const seconds = this.#settings.giveUpMs / 1000;
    let text = `gave-up: scene ${quoted(id)} has had no server for ${seconds} s`;
    if (cause) text += `, since: ${cause.message}`;
    for (const [address, { message }] of this.#failures) {
      text += `. At ${quoted(address)}: ${message}`;
    }
    return new SinewError('UNAVAILABLE', text.replaceAll('\n', '; '));
  }

  /** Each attempt has a connection of its own: the last one's may be what has failed. */
  async #tryAt(address: string, opening: Tick, attempt: Attempt): Promise<WriterStream> {
    const { silenceMs } = this.#settings;
    const leftMs = this.#deadline - performance.now();
    const transport = await Transport.connect(address, {
      ...this.#settings.client,
      connectTimeoutMs: silenceMs,
      callTimeoutMs: Math.min(Math.max(leftMs, silenceMs), this.#patienceMs),
    });
    try {
      return await attempt(new Placement(transport, opening, () => this.#patienceMs));
    } catch (error) {
      transport.discard();
      throw error;
    }
  }

  #doublePatience(): void {
    const { giveUpMs, silenceMs } = this.#settings;
    this.#patienceMs = Math.min(2 * this.#patienceMs, Math.max(giveUpMs, silenceMs));
  }
}
