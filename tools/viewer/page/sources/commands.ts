// What the user has done once, such as playing a clip. Each is kept with its place in the timeline,
// so that it happens again there when the scenario is played again.
import type { Block, SessionUpdate, Tick } from 'sinew/v1';
import { blockFor } from './overrides';
import type { Timeline } from './timeline';

interface Command {
  position: number;
  session: string;
  update: SessionUpdate;
}

export class Commands {
  /** By rising position. */
  private given: Command[] = [];

  get isEmpty(): boolean {
    return this.given.length === 0;
  }

  /** Where the last one is. */
  get end(): number {
    return this.given.at(-1)?.position ?? 0;
  }

  copy(other: Commands): void {
    this.given = [...other.given];
  }

  /** It takes the place of all that were given later in the timeline. */
  add(position: number, session: string, update: SessionUpdate): void {
    this.given = this.given.filter((earlier) => earlier.position <= position);
    this.given.push({ position, session, update });
  }

  clear(): void {
    this.given = [];
  }

  /**
   * Keeps only the loops that are playing at the end, and starts those with the first tick. A walk
   * that was steered is kept whole, and walked again.
   */
  carryOver(): void {
    if (this.given.some(({ update }) => update.velocity)) return;
    const last = new Map<string, Command>();
    for (const command of this.given) {
      const [play] = command.update.play ?? [];
      if (play) last.set(`${command.session} ${play.layer ?? ''}`, { ...command, position: 0 });
    }
    this.given = [...last.values()].filter(({ update }) => !update.play?.[0]?.once);
  }

  /** As Timeline.slice, with the commands in their ticks. */
  slice(timeline: Timeline, from: number, to: number): Tick[] {
    const due = this.given.filter(({ position }) => position >= from && position < to);
    const cuts = [...new Set([from, ...due.map(({ position }) => position)])];
    return cuts.flatMap((cut, i) => {
      const blocks = due
        .filter(({ position }) => position === cut)
        .map(({ session, update }): Block => blockFor(session, update));
      return timeline
        .slice(cut, cuts[i + 1] ?? to)
        .map((tick, k) =>
          k > 0 ? tick : { ...tick, blocks: [...(tick.blocks ?? []), ...blocks] },
        );
    });
  }
}
