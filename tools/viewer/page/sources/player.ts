// Plays a scenario on the engine. To go back, or to change a rig, is to play it again from the start.
import type { Ground, Ray, Rig, Scenario, Scene, SessionUpdate, Tick } from 'sinew/v1';
import { type OpenedFile, fetchCrowd, messageOf, play } from '../api/http';
import { startsByItself } from '../model/animation';
import { FLAT } from '../model/courses';
import { isEqual } from '../model/merge';
import { needsGround } from '../model/presets';
import { Skeleton } from '../model/skeleton';
import { Commands } from './commands';
import { Draft, copyOf } from './draft';
import type { Work } from './edits';
import { Overrides, blockFor } from './overrides';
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
/** Saved, it goes on for at least so many after its last command. */
const CLOSING_TICKS = 120;

export class Player {
  drafts = new Map<string, Draft>();
  readonly overrides = new Overrides((removed) => {
    // Empty ticks would move these on.
    const movesOn = (this.hasClipsPlaying || this.hasHistory) && !this.playing;
    if (removed || movesOn) this.seek(this.position);
    else this.unsettled = SETTLE_SECONDS;
  });
  playing: boolean;
  /** How many ticks have been played, or will have been after a seek. */
  position = 1;
  /** Rays ask about a tick that is so much later than the one that they name. */
  rayShift = 0;
  /** The first ray of the last tick, as the scenario has it. */
  scriptedRay: Ray | undefined;

  private readonly scene: Scene;
  private readonly timelines: { written: Timeline; open: Timeline };
  private readonly builder = new WorldBuilder();
  private readonly platforms = new Platforms();
  private readonly commands = new Commands();
  /** By rig: what a demo's controls change in it. Those are inputs, and no edits. */
  private readonly adjustments = new Map<string, (rig: Rig) => void>();
  private rayAim: Ray | undefined;
  private chosenGround: Ground | undefined;
  private hasClipsPlaying = false;
  private hasHistory = false;
  private mustRestart = true;
  private unsettled = 0;
  private owedSeconds = 0;

  /** It plays the file `name` with the rigs and the ground of `work`. */
  constructor(
    private readonly file: OpenedFile,
    private readonly name: string,
    private readonly id: string,
    work: Work,
    private readonly edited: (work: Work, field: string) => void,
  ) {
    const { scene = {}, ticks = [] } = file.scenario;
    // A snapshot has its own scene.
    this.scene = ticks[0]?.restore ? {} : scene;
    this.timelines = {
      written: new Timeline(ticks),
      open: new Timeline([...ticks, { repeat: OPEN_TICKS - 1 }]),
    };
    this.load(work);
    this.playing = this.isOpenEnded
      ? Object.values(work.rigs).some(startsByItself)
      : this.timeline.length > 1;
  }

  get timeline(): Timeline {
    return this.isOpenEnded ? this.timelines.open : this.timelines.written;
  }

  load({ rigs, ground }: Work): void {
    this.drafts = new Map(
      Object.entries(rigs).map(([name, rig]) => [
        name,
        new Draft(rig, { file: this.name, rig: name }, (field) => this.report(field)),
      ]),
    );
    this.chosenGround = ground;
    this.seek(this.position);
  }

  setGround(ground: Ground): void {
    this.chosenGround = ground;
    this.report('');
  }

  /** Goes on from where a player of the same work had got to. */
  takeOverFrom(before: Player, withInputs: boolean): void {
    if (withInputs) {
      this.overrides.copy(before.overrides);
      this.commands.copy(before.commands);
    }
    if (before.timeline.length === 1 || (before.playing && !this.isOpenEnded)) return;
    this.playing = before.playing;
    this.seek(before.position);
  }

  /** All that it plays, with the user's inputs, as a scenario that stands alone. */
  toScenario(): Scenario {
    const end = this.isOpenEnded
      ? Math.max(this.position, this.commands.end + CLOSING_TICKS)
      : this.timeline.length;
    const ticks = this.ticksUpTo(end).map((tick) => this.withInputs(tick));
    return { scene: this.sceneOf(({ rig }) => rig), ticks };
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

  /** Rays take the origin and the direction of `aim`, if there is one. */
  aimRays(aim: Ray | undefined): void {
    if (isEqual(aim, this.rayAim)) return;
    this.rayAim = aim;
    if (!this.playing) this.seek(this.position);
  }

  /** It replaces the rig's earlier adjustment. */
  adjust(rig: string, change: (rig: Rig) => void): void {
    this.adjustments.set(rig, change);
    this.seek(this.position);
  }

  get hasInputs(): boolean {
    const { overrides, commands, adjustments, rayShift } = this;
    return overrides.blocks.length + adjustments.size > 0 || !commands.isEmpty || rayShift !== 0;
  }

  forgetInputs(): void {
    this.overrides.clear();
    this.commands.clear();
    this.adjustments.clear();
    [this.rayShift, this.rayAim] = [0, undefined];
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

  private get isOpenEnded(): boolean {
    const hasClips = [...this.drafts.values()].some(({ rig }) => rig.clips);
    return this.timelines.written.length === 1 && hasClips;
  }

  /** A lone rig that needs ground gets a floor. */
  private get ground(): Ground | undefined {
    const needed = this.file.isRig && [...this.drafts.values()].some(({ rig }) => needsGround(rig));
    return this.chosenGround ?? (needed ? FLAT : undefined);
  }

  private report(field: string): void {
    const rigs = [...this.drafts].map(([name, { rig }]) => [name, copyOf(rig)] as const);
    this.seek(this.position);
    this.edited({ rigs: Object.fromEntries(rigs), ground: this.chosenGround }, field);
  }

  private sceneOf(rigOf: (draft: Draft) => Rig): Scene {
    const rigs = [...this.drafts].map(([name, draft]) => {
      const rig = copyOf(rigOf(draft));
      this.adjustments.get(name)?.(rig);
      return [name, rig] as const;
    });
    return { ...this.scene, ground: this.ground, rigs: Object.fromEntries(rigs) };
  }

  /** From the start. Sessions are stood on any ground that the scenario was not written for. */
  private ticksUpTo(end: number): Tick[] {
    const ticks = this.commands.slice(this.timeline, 0, end);
    if (isEqual(this.ground, this.scene.ground)) return ticks;
    return ticks.map((tick) => {
      const stands = (tick.spawn ?? []).map(({ id = '', rig = '' }) => {
        // From its own height, so that it starts indoors and not on a level's roof.
        const standRayUp = Skeleton.of(this.drafts.get(rig)?.checked ?? {}).size;
        return blockFor(id, { standOnGround: true, standRayUp });
      });
      return { ...tick, blocks: [...(tick.blocks ?? []), ...stands] };
    });
  }

  private async step(
    seconds: number,
    listener: SourceListener,
    signal: AbortSignal,
  ): Promise<void> {
    let ticks = this.mustRestart ? [] : this.ticksDue(seconds);
    // The engine describes the ground that it has accepted only when a scene starts.
    if (ticks.some((tick) => tick.ground ?? tick.removeGround)) this.mustRestart = true;
    // An undo replaces these, and what was asked before it is then of no use.
    const { drafts } = this;
    let scene: Scene | undefined;
    if (this.mustRestart) {
      this.mustRestart = false;
      for (const draft of drafts.values()) await draft.refresh();
      if (drafts !== this.drafts) return;
      scene = this.sceneOf(({ runnable }) => runnable);
      ticks = this.ticksUpTo(this.position);
    } else if (ticks.length === 0) {
      return;
    }

    const update = await play(this.id, this.name, {
      scene,
      ticks: ticks.map((tick) => this.withInputs(tick)),
    });
    const sessions = update.frame?.sessions ?? [];
    const isCrowd = Number(update.info?.sessionCount) > sessions.length;
    const crowd = isCrowd ? await fetchCrowd(this.id) : [];
    if (signal.aborted || drafts !== this.drafts) return;
    this.scriptedRay = ticks.at(-1)?.rays?.[0];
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
    const shifted = (ray: Ray): Ray => ({
      ...ray,
      ...this.rayAim,
      tick: ray.tick && String(BigInt(ray.tick) + BigInt(this.rayShift)),
    });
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
