// Client-side prediction with server reconciliation.
//
// The client steps its own scene ahead of the server's, and keeps each tick with a checkpoint from
// before it and the checksums that it gave. The server's word on a tick comes a round trip later.
// Equal checksums mean equal bits, so there is usually nothing to do. Otherwise the server's state of
// the session goes in ahead of the next tick, and the ticks since are stepped again.
import { create } from '@bufbuild/protobuf';

import { readColumn } from '../columns.js';
import { SinewError, invalid } from '../errors.js';
import { type Frame, SessionUpdateSchema, type Tick, TickSchema } from '../generated/v1.js';
import { type TickInit, decode, encode } from '../messages.js';
import { checkNames } from '../options.js';
import type { Checkpoint, EmbeddedScene } from './embedded_scene.js';

export interface PredictorOptions {
  /** How many ticks it can go back. Each keeps a checkpoint. Default 120. */
  historyTicks?: number;
}

/** The server's frame, or as much of it as the game sends. */
export interface Report {
  number: bigint;
  /** Compared only if no session has a checksum or a state. */
  checksum?: bigint;
  sessions?: readonly { id: bigint; checksum?: bigint; state?: Uint8Array }[];
  blocks?: readonly { ids: Uint8Array; checksums: Uint8Array }[];
}

/**
 * `diverged`: a session differs, and the report has no state of it, so ask the server for one.
 * `too-old` and `too-new`: the tick is no longer in the history, or has not been stepped.
 */
export type Verdict = 'agreed' | 'repaired' | 'diverged' | 'too-old' | 'too-new';

type Scene = Pick<EmbeddedScene, 'step' | 'save' | 'rollBack'>;

interface Entry {
  before: Checkpoint;
  /** The server's states of sessions as of the tick before, by id. */
  states: Map<bigint, Uint8Array>;
  tick: Tick;
  frameChecksum: bigint;
  /** Each session's latest, since a frame can leave out those that have not changed. */
  checksums: Map<bigint, bigint>;
}

function checksumsIn({ sessions = [], blocks = [] }: Report): Map<bigint, bigint> {
  const checksums = new Map<bigint, bigint>();
  for (const { id, checksum } of sessions) if (checksum) checksums.set(id, checksum);
  for (const block of blocks) {
    const ids = readColumn(BigUint64Array, block.ids);
    readColumn(BigUint64Array, block.checksums).forEach((sum, row) =>
      checksums.set(ids[row] ?? 0n, sum),
    );
  }
  return checksums;
}

/** The caller may go on to change theirs. The scene numbers the copy itself. */
const copyOf = (tick: TickInit): Tick => ({
  ...decode(TickSchema, encode(TickSchema, tick)),
  number: 0n,
});

/** A number that came through JSON would equal no bigint, and so pass for agreement. */
function checkReport({ number, checksum, sessions = [] }: Report): void {
  const others = [checksum ?? 0n, ...sessions.flatMap(({ id, checksum }) => [id, checksum ?? 0n])];
  if ([number, ...others].every((value) => typeof value === 'bigint')) return;
  throw invalid('wrong-type: report: give its number, ids and checksums as bigints');
}

/** Once a scene has a predictor, step it and roll it back through that alone. */
export class Predictor {
  readonly #scene: Scene;
  readonly #historyTicks: number;
  /** Oldest first. */
  readonly #history: Entry[] = [];
  /** The checkpoint of the entry that was dropped last. */
  #spare: Checkpoint | undefined;
  /** For the tick that is yet to be stepped. */
  #nextStates = new Map<bigint, Uint8Array>();
  #frame: Frame | undefined;
  #number = 0n;

  /** The scene's output needs `checksum`. */
  constructor(scene: Scene, options: PredictorOptions = {}) {
    checkNames('predictor', options, ['historyTicks']);
    const { historyTicks = 120 } = options;
    if (!Number.isInteger(historyTicks) || historyTicks < 1) {
      throw invalid(
        `out-of-range: historyTicks: it is ${historyTicks}; give a whole number from 1`,
      );
    }
    this.#scene = scene;
    this.#historyTicks = historyTicks;
  }

  /** That of the newest tick, after any repair. */
  get frame(): Frame | undefined {
    return this.#frame;
  }

  /** The server's number for the newest tick. */
  get number(): bigint {
    return this.#number;
  }

  /**
   * Steps ahead. The first tick's `number` can be any that the server will give it, so that a client
   * can join late. Without one, the numbers are the scene's own.
   */
  step(init: TickInit = {}): Frame {
    const tick = copyOf(init);
    const next = this.#frame && this.#number + 1n;
    const given = BigInt(init.number ?? 0n);
    if (given && next && given !== next) {
      throw invalid(`out-of-range: number: it is ${given}; the next tick is ${next}`);
    }
    const before = (this.#spare = this.#scene.save(this.#spare));
    const entry = {
      before,
      states: this.#nextStates,
      tick,
      frameChecksum: 0n,
      checksums: new Map(),
    };
    const frame = this.#play(entry, this.#history.at(-1));

    const isFull = this.#history.push(entry) > this.#historyTicks;
    this.#spare = isFull ? this.#history.shift()?.before : undefined;
    this.#nextStates = new Map();
    this.#number = frame.number = next ?? (given || frame.number);
    return (this.#frame = frame);
  }

  /** Compares a tick with the server's, and repairs each session that differs and has a state. */
  confirm(report: Report): Verdict {
    checkReport(report);
    if (report.number > this.#number) return 'too-new';
    const index = this.#indexOf(report.number);
    const entry = this.#history[index];
    if (!entry) return 'too-old';

    const checksums = checksumsIn(report);
    const states = new Map<bigint, Uint8Array>();
    for (const { id, state } of report.sessions ?? []) if (state?.length) states.set(id, state);
    const ids = new Set([...checksums.keys(), ...states.keys()]);
    if (entry.checksums.size === 0 || (ids.size === 0 && report.checksum === undefined)) {
      const whose = entry.checksums.size === 0 ? "the client's frame" : 'the report';
      throw invalid(`no-checksum: tick ${report.number}: ${whose} has none; set Output.checksum`);
    }
    if (ids.size === 0) return report.checksum === entry.frameChecksum ? 'agreed' : 'diverged';

    const wrong = [...ids].filter(
      (id) => entry.checksums.has(id) && entry.checksums.get(id) !== checksums.get(id),
    );
    for (const id of states.keys()) if (!wrong.includes(id)) states.delete(id);
    if (states.size > 0) this.#repair(index, states);
    // So that the same report, if it comes twice, costs no second replay.
    for (const id of states.keys()) entry.checksums.set(id, checksums.get(id) ?? 0n);
    if (wrong.length === 0) return 'agreed';
    return wrong.length === states.size ? 'repaired' : 'diverged';
  }

  /** For a wrong guess: steps tick `from` and each later one again, as `change` returns it. */
  rewrite(from: bigint, change: (tick: Tick) => TickInit): Frame {
    const index = this.#indexOf(from);
    if (!this.#history[index]) {
      const oldest = this.#number - BigInt(this.#history.length - 1);
      throw invalid(
        `out-of-range: from: it is ${from}; the history has ticks ${oldest} to ${this.#number}`,
      );
    }
    const entries = this.#history
      .slice(index)
      .map((entry, i) => ({
        ...entry,
        tick: copyOf(change({ ...copyOf(entry.tick), number: from + BigInt(i) })),
      }));
    return this.#replace(index, entries);
  }

  /** Frees the checkpoints. The scene stays. */
  close(): void {
    for (const { before } of this.#history.splice(0)) before.close();
    this.#spare?.close();
    this.#spare = undefined;
  }

  #indexOf(number: bigint): number {
    return this.#history.length - 1 - Number(this.#number - number);
  }

  #repair(index: number, states: Map<bigint, Uint8Array>): void {
    const [next, ...later] = this.#history.slice(index + 1);
    const merged = new Map(next?.states ?? this.#nextStates);
    for (const [id, state] of states) merged.set(id, Uint8Array.from(state));
    if (next) return void this.#replace(index + 1, [{ ...next, states: merged }, ...later]);

    // No tick follows yet. An empty one shows now whether the engine takes these states.
    const before = (this.#spare = this.#scene.save(this.#spare));
    try {
      this.#stepAfter(merged, create(TickSchema));
    } finally {
      this.#scene.rollBack(before);
    }
    this.#nextStates = merged;
  }

  /** Puts `entries` in place of the history from `index` on. If that fails, all is as it was. */
  #replace(index: number, entries: Entry[]): Frame {
    const old = this.#history.slice(index);
    try {
      return this.#replay(index, entries);
    } catch (error) {
      this.#replay(index, old);
      throw error;
    }
  }

  #replay(index: number, entries: Entry[]): Frame {
    const frames = entries.map((entry, i) => {
      if (i === 0) this.#scene.rollBack(entry.before);
      else this.#scene.save(entry.before);
      this.#history[index + i] = entry;
      return this.#play(entry, this.#history[index + i - 1]);
    });
    return (this.#frame = { ...(frames.at(-1) as Frame), number: this.#number });
  }

  #play(entry: Entry, previous: Entry | undefined): Frame {
    const frame = this.#stepAfter(entry.states, entry.tick);
    entry.frameChecksum = frame.checksum;
    entry.checksums = new Map(previous?.checksums);
    for (const id of entry.tick.despawn) entry.checksums.delete(id);
    for (const [id, checksum] of checksumsIn(frame)) entry.checksums.set(id, checksum);
    return frame;
  }

  /** Steps `tick`, with updates that restore `states` ahead of its own. */
  #stepAfter(states: Map<bigint, Uint8Array>, tick: Tick): Frame {
    const restores = [...states]
      .filter(([id]) => !tick.despawn.includes(id))
      .map(([id, restore]) => create(SessionUpdateSchema, { id, restore }));
    const frame = this.#scene.step({ ...tick, updates: [...restores, ...tick.updates] });
    const refusal = frame.problems.find(({ path }) =>
      restores.some((_, i) => path === `updates[${i}].restore`),
    );
    if (refusal)
      throw new SinewError('INVALID_ARGUMENT', `${refusal.code}: state: ${refusal.message}`);
    return frame;
  }
}
