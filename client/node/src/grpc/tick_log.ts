// All that it takes to build a scene again: where it started, and the ticks since.
import { SinewError, quoted } from '../errors.js';
import { type Tick, TickSchema } from '../generated/v1.js';
import { type TickInit, encode } from '../messages.js';
import type { SceneSettings } from './options.js';

interface Entry {
  wire: Uint8Array;
  number: bigint;
  callerWantsSnapshot: boolean;
}

/**
 * A tick's index counts all that were added before it, and stays as older ones are dropped. Its
 * number does not serve for that, since a number can come twice.
 */
export class TickLog {
  readonly #settings: SceneSettings;
  readonly #entries: Entry[] = [];
  #opening: Tick;
  #openingNumber: bigint;
  #begin = 0;
  #sinceSnapshot = { ticks: 0, bytes: 0 };

  /** `opening` is a heartbeat with `scene`, and `open` or `restore`. It leads to tick `number`. */
  constructor(opening: Tick, number: bigint, settings: SceneSettings) {
    this.#opening = opening;
    this.#openingNumber = number;
    this.#settings = settings;
  }

  get opening(): Tick {
    return this.#opening;
  }

  get begin(): number {
    return this.#begin;
  }

  get end(): number {
    return this.#begin + this.#entries.length;
  }

  at(index: number): Entry {
    const entry = this.#entries[index - this.#begin];
    if (!entry) throw new RangeError(`the log has no tick at index ${index}`);
    return entry;
  }

  /** The scene's last number when the tick at `index` is next. */
  numberBefore(index: number): bigint {
    return index === this.#begin ? this.#openingNumber : this.at(index - 1).number;
  }

  /** Numbers and keeps `tick`, which asks for a snapshot if one is due. A refusal changes nothing. */
  add(tick: TickInit): void {
    this.#checkFields(tick);
    const number = this.#numberOf(tick);
    let wire = encode(TickSchema, { ...tick, number });
    const ticks = this.#sinceSnapshot.ticks + 1;
    const bytes = this.#sinceSnapshot.bytes + wire.length;
    const { snapshotTicks, snapshotBytes } = this.#settings;
    const callerWantsSnapshot = Boolean(tick.snapshot);
    const snapshot = callerWantsSnapshot || ticks >= snapshotTicks || bytes >= snapshotBytes;
    // Messages that are joined parse as one.
    if (snapshot) wire = Buffer.concat([wire, encode(TickSchema, { snapshot })]);
    this.#entries.push({ wire, number, callerWantsSnapshot });
    this.#sinceSnapshot = snapshot ? { ticks: 0, bytes: 0 } : { ticks, bytes };
  }

  /** Drops the ticks before `index` for a copy of the snapshot that they led to. */
  truncate(index: number, snapshot: Uint8Array): void {
    this.#openingNumber = this.numberBefore(index);
    this.#opening = { ...this.#opening, open: undefined, restore: snapshot.slice() };
    this.#entries.splice(0, index - this.#begin);
    this.#begin = index;
  }

  // A server would end the stream for any of these refusals.

  #checkFields({ scene, open, restore, claim, heartbeat, repeat = 0 }: TickInit): void {
    const given = { open, restore: restore?.length, claim, heartbeat, repeat: repeat > 1 };
    const [field] = Object.entries(given).find(([, value]) => value) ?? [];
    if (field) {
      throw new SinewError(
        'INVALID_ARGUMENT',
        `conflict: ${field}: a RemoteScene takes only single ticks for the scene that it has ` +
          'open; leave it out',
      );
    }
    if (scene && scene !== this.#opening.scene) {
      throw new SinewError(
        'INVALID_ARGUMENT',
        `conflict: scene: this is ${quoted(this.#opening.scene)}, not ${quoted(scene)}`,
      );
    }
  }

  #numberOf({ number }: TickInit): bigint {
    const last = this.numberBefore(this.end);
    if (!number) return last + 1n;
    if (number >= last && number <= last + 1n) return BigInt(number);
    const fault = number < last ? 'is too old' : 'leaves a gap';
    throw new SinewError(
      'FAILED_PRECONDITION',
      `tick-out-of-order: number: tick ${number} ${fault}; expected ${last + 1n}`,
    );
  }
}
