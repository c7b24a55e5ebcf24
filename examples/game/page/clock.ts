// Which tick to predict. The page runs just far enough ahead that its inputs reach the server in time.
import type { Report } from '../shared/messages.js';
import { TICK_HZ } from '../shared/rules.js';

/** Time for an input that was lost to come again. */
const SPARE_TICKS = 4;
/** A larger error is no jitter: the server or the page has paused. */
const JUMP_TICKS = 20;
const SMOOTHING = 0.05;

export class Clock {
  roundTripSeconds = 0;
  #offset = 0;

  /** The commands that were sent at `echo` had just reached the server at `tick`. */
  observe({ tick, echo }: Report, now: number): void {
    // An old echo says that the page has been silent, and nothing about the link.
    if (now - echo > 1) return;
    const error = Number(tick) - echo * TICK_HZ + SPARE_TICKS - this.#offset;
    const weight = Math.abs(error) > JUMP_TICKS ? 1 : SMOOTHING;
    this.#offset += weight * error;
    this.roundTripSeconds += weight * (now - echo - this.roundTripSeconds);
  }

  /** With a fraction. */
  tickAt(now: number): number {
    return now * TICK_HZ + this.#offset;
  }
}
