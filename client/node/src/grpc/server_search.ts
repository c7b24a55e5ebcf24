// Tries a scene's addresses in turn until one takes it.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

import { SinewError, quoted } from '../errors.js';
import { IkService, type Tick, TickSchema } from '../generated/v1.js';
import { encode } from '../messages.js';
import { MOST_SHARED_SNAPSHOT_BYTES } from './connection.js';
import { isStallOrCrash, isTransient, orFailure } from './failures.js';
import type { SceneSettings } from './options.js';
import { type WriterStream, place } from './placement.js';
import { Transport } from './transport.js';

const FIRST_BACKOFF_MS = 20;
const LONGEST_BACKOFF_MS = 1000;

/**
 * A search lasts from the loss of a server until the scene has made progress on another. Its waits
 * grow all that time, however many servers take the scene and lose it again.
 */
export class ServerSearch {
  readonly #addresses: readonly string[];
  readonly #settings: SceneSettings;
  /** The last of each address. */
  readonly #failures = new Map<string, SinewError>();
  readonly #identity = randomBytes(16).toString('hex');
  /** The addresses that may have a copy. */
  readonly #holders = new Set<string>();
  #epoch = 0n;
  #shares = true;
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
    for (;;) {
      let worthWaiting = false;
      const writer = await this.round(opening, undefined, (failure) => {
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

  /**
   * Tries each address once, while there is time and `shouldRetry` agrees. A failure is the last
   * one's. `answered` is as in Claim.
   */
  async round(
    opening: Tick,
    answered: bigint | undefined,
    shouldRetry: (failure: SinewError) => boolean,
  ): Promise<WriterStream | SinewError> {
    for (let tried = 1; ; ++tried) {
      const index = this.#next;
      const address = this.#addresses[index] ?? '';
      this.#next = (index + 1) % this.#addresses.length;
      const writer = await orFailure(this.#tryAt(address, opening, answered));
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

  /** Tries only the address in use. */
  reconnect(opening: Tick, answered: bigint): Promise<WriterStream | SinewError> {
    return orFailure(this.#tryAt(this.address, opening, answered));
  }

  /** From now on, each attempt has a connection of its own. False if that was so already. */
  stopSharing(): boolean {
    const shared = this.#shares;
    this.#shares = false;
    return shared;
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

  /** On every server that may have a copy. A failure is that of the last one to take the scene. */
  async delete(id: string): Promise<SinewError | undefined> {
    const request = { id, identity: this.#identity };
    const deleteAt = (address: string): Promise<void> =>
      this.#callAt(address, this.#settings.silenceMs, async (transport) => {
        await transport.call(IkService.method.deleteScene, request, id);
        transport.discard();
      });
    const addresses = [...this.#holders];
    const outcomes = await Promise.all(addresses.map((address) => orFailure(deleteAt(address))));
    return outcomes[addresses.indexOf(this.address)] ?? undefined;
  }

  /**
   * Makes `call` on a connection to `address`, which is the call's if it succeeds. If it gets no
   * answer beside other scenes, it is made again alone: their connection may be dead, or have no
   * stream left.
   */
  async #callAt<Result>(
    address: string,
    callTimeoutMs: number,
    call: (transport: Transport) => Promise<Result>,
  ): Promise<Result> {
    const { client, silenceMs } = this.#settings;
    const options = { ...client, connectTimeoutMs: silenceMs, callTimeoutMs };
    for (let share = this.#shares; ; share = false) {
      const transport = await Transport.connect(address, options, share);
      const besideOthers = transport.connection.isShared;
      const outcome = await orFailure(call(transport));
      if (!(outcome instanceof SinewError)) return outcome;
      // A new connection may reach another server at the same address.
      if (isTransient(outcome) || outcome.status === 'RESOURCE_EXHAUSTED') {
        transport.connection.retire();
      }
      transport.discard();
      if (!(besideOthers && isTransient(outcome) && isStallOrCrash(outcome))) throw outcome;
    }
  }

  #tryAt(address: string, opening: Tick, answered: bigint | undefined): Promise<WriterStream> {
    const leftMs = Math.max(this.#deadline - performance.now(), this.#settings.silenceMs);
    this.#shares &&= encode(TickSchema, opening).length <= MOST_SHARED_SNAPSHOT_BYTES;
    return this.#callAt(address, Math.min(leftMs, this.#patienceMs), async (transport) => {
      const claim = { identity: this.#identity, epoch: ++this.#epoch, answered };
      const writer = await orFailure(place(transport, opening, claim, () => this.#patienceMs));
      // After a transient failure, only the answer may have been lost.
      if (!(writer instanceof SinewError) || isTransient(writer)) this.#holders.add(address);
      if (writer instanceof SinewError) throw writer;
      return writer;
    });
  }

  #doublePatience(): void {
    const { giveUpMs, silenceMs } = this.#settings;
    this.#patienceMs = Math.min(2 * this.#patienceMs, Math.max(giveUpMs, silenceMs));
  }
}
