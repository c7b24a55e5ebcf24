// Plays a scenario on the engine. To go back, or to change a rig, is to play it again from the start.
import type { Ray, Scenario, Scene, SessionUpdate, Tick } from 'sinew/v1';
import { fetchCrowd, messageOf, play } from '../api/http';
import { startsByItself } from '../model/animation';
import { Commands } from './commands';
import { Draft } from './draft';
import { Overrides } from './overrides';
import { Platforms } from './platforms';
import { type SourceListener, WorldBuilder, sleep } from './source';
import { DEFAULT_DT, Timeline } from './timeline';

/** While paused, a change by hand is followed by this much empty time, for fades and springs. */
const SETTLE_SECONDS = 1.5;
const RETRY_MILLISECONDS = 1000;
/** The most that one step catches up after a slow frame or a hidden tab. */
const LONGEST_STEP_SECONDS = 0.25;
/** A still scene that has clips gets a timeline of this length to play them in. */
const OPEN_TICKS = 3600;

export class Player {
  readonly timeline: Timeline;
  readonly drafts: Map<string, Draft>;
  readonly overrides = new Overrides(() => {
    // Empty ticks would move these on.
    if ((this.hasClipsPlaying || this.hasHistory) && !this.playing) this.seek(this.position);
    else this.unsettled = SETTLE_SECONDS;
  });
  playing: boolean;
  /** How many ticks have been played, or will have been after a seek. */
  position = 1;
  /** Rays ask about a tick that is so much later than the one that they name. */
  rayShift = 0;

  private readonly scene: Scene;
  private readonly builder = new WorldBuilder();
  private readonly platforms = new Platforms();
  private readonly commands = new Commands();
  private readonly isOpenEnded: boolean;
  private hasClipsPlaying = false;
  private hasHistory = false;
  private mustRestart = true;
  private unsettled = 0;
  private owedSeconds = 0;

  constructor(
    scenario: Scenario,
    private readonly file: string,
    private readonly id: string,
  ) {
    // A snapshot has its own rigs, which cannot be edited.
    this.scene = (scenario.ticks?.[0]?.restore ? undefined : scenario.scene) ?? {};
    const [ticks, rigs] = [scenario.ticks ?? [], Object.values(this.scene.rigs ?? {})];
    this.isOpenEnded = new Timeline(ticks).length === 1 && rigs.some(({ clips }) => clips);
    this.timeline = new Timeline(this.isOpenEnded ? [...ticks, { repeat: OPEN_TICKS - 1 }] : ticks);
    this.playing = this.isOpenEnded ? rigs.some(startsByItself) : this.timeline.length > 1;
    this.drafts = new Map(
      Object.entries(this.scene.rigs ?? {}).map(([name, rig]) => [
        name,
        new Draft(rig, { file, rig: name }, () => this.seek(this.position)),
      ]),
    );
  }

  seek(position: number): void {
    this.position = Math.max(1, Math.min(position, this.timeline.length));
    this.mustRestart = true;
    this.unsettled = 0;
  }

  /** It happens once, on the next tick, so a paused scenario goes on. */
  command(session: string, update: SessionUpdate): void {
    this.commands.add(Math.min(this.position, this.timeline.length - 1), session, update);
    if (this.position === this.timeline.length) this.seek(this.position - 1);
    this.playing = this.timeline.length > 1;
  }

  shiftRays(ticks: number): void {
    this.rayShift = ticks;
    if (!this.playing) this.seek(this.position);
  }

  get hasInputs(): boolean {
    return this.overrides.blocks.length > 0 || !this.commands.isEmpty || this.rayShift !== 0;
  }

  forgetInputs(): void {
    this.overrides.clear();
    this.commands.clear();
    this.rayShift = 0;
    this.seek(this.position);
  }

  async run(listener: SourceListener, signal: AbortSignal): Promise<void> {
    for (let before = performance.now(); ;) {
      const now = await new Promise<number>(requestAnimationFrame);
      if (signal.aborted) return;
      try {
        await this.step(
          Math.max(0, Math.min((now - before) / 1000, LONGEST_STEP_SECONDS)),
          listener,
          signal,
        );
      } catch (error) {
        if (signal.aborted) return;
        listener.showError(messageOf(error));
        this.showAtRest(listener);
        this.mustRestart = true;
        await sleep(RETRY_MILLISECONDS);
      }
      before = now;
    }
  }

  private async step(
    seconds: number,
    listener: SourceListener,
    signal: AbortSignal,
  ): Promise<void> {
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
      ticks = this.commands.slice(this.timeline, 0, this.position);
    } else if (ticks.length === 0) {
      return;
    }

    const update = await play(this.id, this.file, {
      scene,
      ticks: ticks.map((tick) => this.withInputs(tick)),
    });
    const sessions = update.frame?.sessions ?? [];
    const isCrowd = Number(update.info?.sessionCount) > sessions.length;
    const crowd = isCrowd ? await fetchCrowd(this.id) : [];
    if (signal.aborted) return;
    this.hasClipsPlaying = sessions.some(({ playing }) => playing);
    if (update.scene) {
      this.hasHistory = update.scene.history !== undefined;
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
    listener.showError('');
    this.builder.present(
      { ...update, inputs: { ...update.inputs, entities }, frame: { ...update.frame, problems } },
      listener,
      crowd,
    );
  }

  private withInputs({ blocks = [], rays, ...tick }: Tick): Tick {
    const shifted = (ray: Ray): Ray =>
      ray.tick ? { ...ray, tick: String(BigInt(ray.tick) + BigInt(this.rayShift)) } : ray;
    return { ...tick, blocks: [...blocks, ...this.overrides.blocks], rays: rays?.map(shifted) };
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
    if (this.position > this.timeline.length) this.startOver();
    return this.position > from ? this.commands.slice(this.timeline, from, this.position) : [];
  }

  private startOver(): void {
    if (this.isOpenEnded) this.commands.carryOver();
    else this.commands.clear();
    this.seek(1);
  }

  /** For rigs that the engine will not take in any form. */
  private showAtRest(listener: SourceListener): void {
    const drafts = [...this.drafts];
    if (drafts.every(([, draft]) => draft.check.ok)) return;
    this.builder.setScene({
      up: this.scene.up,
      rigs: Object.fromEntries(drafts.map(([name, draft]) => [name, draft.checked])),
    });
    this.builder.present(
      { inputs: { spawn: drafts.map(([rig], i) => ({ id: String(i + 1), rig })) } },
      listener,
    );
  }
}
