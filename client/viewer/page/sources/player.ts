// Plays a scenario on the engine. To go back, or to change a rig, is to play it again from the start.
import { messageOf, play } from '../api/http';
import type { Scenario, Scene, Tick } from '../api/messages';
import { Draft } from './draft';
import { Overrides } from './overrides';
import { Platforms } from './platforms';
import { type Audience, WorldBuilder, sleep } from './source';
import { DEFAULT_DT, Timeline } from './timeline';

/** While paused, a change by hand is followed by this much empty time, for fades and springs. */
const SETTLE_SECONDS = 1.5;
const RETRY_MILLISECONDS = 1000;
/** The most that one step catches up after a slow frame or a hidden tab. */
const LONGEST_STEP_SECONDS = 0.25;

export class Player {
  readonly timeline: Timeline;
  readonly drafts: Map<string, Draft>;
  readonly overrides = new Overrides(() => {
    this.unsettled = SETTLE_SECONDS;
  });
  playing: boolean;
  /** How many ticks have been played, or will have been after a seek. */
  position = 1;

  private readonly scene: Scene;
  private readonly builder = new WorldBuilder();
  private readonly platforms = new Platforms();
  private mustRestart = true;
  private unsettled = 0;
  private owedSeconds = 0;

  constructor(
    scenario: Scenario,
    private readonly id: string,
  ) {
    this.scene = scenario.scene ?? {};
    this.timeline = new Timeline(scenario.ticks ?? []);
    this.playing = this.timeline.length > 1;
    this.drafts = new Map(
      Object.entries(this.scene.rigs ?? {}).map(([name, rig]) => [
        name,
        new Draft(rig, () => this.seek(this.position)),
      ]),
    );
  }

  seek(position: number): void {
    this.position = Math.max(1, Math.min(position, this.timeline.length));
    this.mustRestart = true;
    this.unsettled = 0;
  }

  forgetOverrides(): void {
    this.overrides.clear();
    this.seek(this.position);
  }

  async run(audience: Audience, signal: AbortSignal): Promise<void> {
    for (let before = performance.now(); ;) {
      const now = await new Promise<number>(requestAnimationFrame);
      if (signal.aborted) return;
      try {
        await this.step(
          Math.max(0, Math.min((now - before) / 1000, LONGEST_STEP_SECONDS)),
          audience,
          signal,
        );
      } catch (error) {
        if (signal.aborted) return;
        audience.complain(messageOf(error));
        this.showAtRest(audience);
        this.mustRestart = true;
        await sleep(RETRY_MILLISECONDS);
      }
      before = now;
    }
  }

  private async step(seconds: number, audience: Audience, signal: AbortSignal): Promise<void> {
    let ticks = this.mustRestart ? [] : this.ticksDue(seconds);
    // The engine describes the ground that it has accepted only when a scene starts.
    if (ticks.some((tick) => tick.ground ?? tick.removeGround)) this.mustRestart = true;
    let scene: Scene | undefined;
    if (this.mustRestart) {
      this.mustRestart = false;
      for (const draft of this.drafts.values()) await draft.refresh();
      scene = {
        ...this.scene,
        rigs: Object.fromEntries([...this.drafts].map(([name, draft]) => [name, draft.runnable])),
      };
      ticks = this.timeline.slice(0, this.position);
    } else if (ticks.length === 0) {
      return;
    }

    const own = this.overrides.blocks;
    const update = await play(this.id, {
      scene,
      ticks: ticks.map((tick) => ({ ...tick, blocks: [...(tick.blocks ?? []), ...own] })),
    });
    if (signal.aborted) return;
    if (update.scene) {
      const faulty = [...this.drafts]
        .filter(([, draft]) => !draft.check.ok)
        .map(([name, draft]) => [name, draft.checked] as const);
      this.builder.setScene({
        ...update.scene,
        rigs: { ...update.scene.rigs, ...Object.fromEntries(faulty) },
      });
    }
    if (scene) this.platforms.restart(update.scene?.ground);
    const entities = { ...this.platforms.follow(ticks), ...update.inputs?.entities };
    // An override may outlive its slot, or come before its session. That is not the file's fault.
    const written = ticks.at(-1)?.blocks?.length ?? 0;
    const problems = update.frame?.problems?.filter(
      ({ path = '' }) => !(Number(/^blocks\[(\d+)/.exec(path)?.[1]) >= written),
    );
    audience.complain('');
    this.builder.present(
      { ...update, inputs: { ...update.inputs, entities }, frame: { ...update.frame, problems } },
      audience,
    );
  }

  private ticksDue(seconds: number): Tick[] {
    if (!this.playing) {
      if (this.unsettled <= 0) return [];
      const dt = Math.max(seconds, DEFAULT_DT);
      this.unsettled -= dt;
      return [{ dt }];
    }
    const from = this.position;
    this.unsettled = 0;
    for (this.owedSeconds += seconds; this.owedSeconds >= this.timeline.secondsAt(this.position);) {
      this.owedSeconds -= this.timeline.secondsAt(this.position++);
    }
    if (this.position > this.timeline.length) this.seek(1);
    return this.position > from ? this.timeline.slice(from, this.position) : [];
  }

  /** For rigs that the engine will not take in any form. */
  private showAtRest(audience: Audience): void {
    const drafts = [...this.drafts];
    if (drafts.every(([, draft]) => draft.check.ok)) return;
    this.builder.setScene({
      up: this.scene.up,
      rigs: Object.fromEntries(drafts.map(([name, draft]) => [name, draft.checked])),
    });
    this.builder.present(
      { inputs: { spawn: drafts.map(([rig], i) => ({ id: String(i + 1), rig })) } },
      audience,
    );
  }
}
