// A scenario's ticks by position, without writing out their repeats.
import type { Tick } from 'sinew/v1';

export const DEFAULT_DT = 1 / 60;

export class Timeline {
  readonly length: number = 0;
  private readonly runs: { tick: Tick; start: number; end: number }[] = [];

  constructor(ticks: Tick[]) {
    for (const tick of ticks) {
      const start = this.length;
      this.length += Math.max(tick.repeat ?? 1, 1);
      this.runs.push({ tick, start, end: this.length });
    }
  }

  /** The ticks from position `from` up to, but not including, `to`. They carry no numbers. */
  slice(from: number, to: number): Tick[] {
    return this.runs
      .filter(({ start, end }) => start < to && end > from)
      .map(({ tick, start, end }) => ({
        ...(start >= from ? tick : { dt: tick.dt }),
        number: undefined,
        repeat: Math.min(end, to) - Math.max(start, from),
      }));
  }

  /** How long the tick at `position` stays on screen. */
  secondsAt(position: number): number {
    const dt = Number(this.runs.find(({ end }) => end > position)?.tick.dt ?? DEFAULT_DT);
    return dt >= 0 ? Math.min(Math.max(dt, 1e-3), 2) : DEFAULT_DT;
  }
}
