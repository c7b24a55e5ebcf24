// The player's own character. It runs in the page's engine, ahead of the server, so it answers the
// controls at once. While the server gets each input in time, the two have the same bits.
import { type EmbeddedScene, Predictor, type v1 } from 'sinew-client';

import { MOST_INPUTS, type Report } from '../shared/messages.js';
import { type Body, type Input, TICK_HZ, type Update, move, updateOf } from '../shared/rules.js';

const HISTORY_TICKS = 2 * TICK_HZ;

export class Prediction {
  /** Until a report has one. */
  wantsState = true;
  readonly counts = { agreed: 0, repaired: 0 };
  readonly #scene: EmbeddedScene;
  readonly #id: bigint;
  #predictor: Predictor | undefined;
  /** The server's state, for the first tick of a new predictor. */
  #first: Update[] = [];
  /** Of the ticks up to `#tick`. */
  #inputs: Input[] = [];
  #tick = 0n;
  #body: Body = { x: 0, z: 0, vx: 0, vz: 0 };

  /** The session `id` is in `scene`. */
  constructor(scene: EmbeddedScene, id: bigint) {
    this.#scene = scene;
    this.#id = id;
  }

  get frame(): v1.Frame | undefined {
    return this.#predictor?.frame;
  }

  get body(): Body {
    return this.#body;
  }

  get latest(): { tick: bigint; inputs: Input[] } {
    return { tick: this.#tick, inputs: this.#inputs.slice(-MOST_INPUTS) };
  }

  advanceTo(tick: bigint, input: Input): void {
    // The page has slept. It is quicker to start again from the server's state.
    if (tick - this.#tick > HISTORY_TICKS) return this.#forget();
    while (this.#predictor && this.#tick < tick) {
      this.#body = move(this.#body, input);
      this.#inputs = [...this.#inputs.slice(1 - HISTORY_TICKS), input];
      const updates = [...this.#first.splice(0), updateOf(this.#id, this.#body, input)];
      this.#predictor.step({ number: ++this.#tick, updates });
    }
  }

  confirm({ tick, body, checksum, state }: Report): void {
    if (!this.#predictor) return state && this.#start(tick, body, state);
    const verdict = this.#predictor.confirm({
      number: tick,
      sessions: [{ id: this.#id, checksum, state }],
    });
    if (verdict === 'too-old' || verdict === 'too-new') return;
    this.wantsState = verdict === 'diverged';
    if (verdict === 'diverged') return;
    ++this.counts[verdict];
    if (verdict === 'repaired') this.#replayMovement(this.#predictor, tick, body);
  }

  #start(tick: bigint, body: Body, state: Uint8Array): void {
    this.#predictor = new Predictor(this.#scene, { historyTicks: HISTORY_TICKS });
    this.#first = [{ id: this.#id, restore: state }];
    [this.#tick, this.#body, this.#inputs] = [tick, body, []];
    this.wantsState = false;
  }

  #forget(): void {
    this.#predictor?.close();
    this.#predictor = undefined;
    this.wantsState = true;
  }

  /** The server had the body elsewhere at `tick`, so each later tick had the wrong root too. */
  #replayMovement(predictor: Predictor, tick: bigint, body: Body): void {
    const inputs = this.#inputs.slice(this.#inputs.length - Number(this.#tick - tick));
    this.#body = body;
    const updates = inputs.map((input) =>
      updateOf(this.#id, (this.#body = move(this.#body, input)), input),
    );
    if (updates.length === 0) return;
    predictor.rewrite(tick + 1n, ({ number }) => ({
      updates: [updates[Number(number - tick) - 1] as Update],
    }));
  }
}
