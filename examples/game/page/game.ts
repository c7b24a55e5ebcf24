// The game in one page. Its own character is predicted, and so is ahead of the server. The others
// are replicated, and so are behind it. A shot says how far behind they were drawn.
import { fromBinary } from '@bufbuild/protobuf';
import { EmbeddedScene, type Moment, ReplicationDecoder, v1 } from 'sinew-client';

import {
  type Commands,
  MOST_SHOTS,
  type Outcome,
  type Report,
  type Shot,
  type Welcome,
} from '../shared/messages.js';
import { RANGE, RIG, TICKS_PER_SHOT, TICK_HZ, type Vector, sightOf } from '../shared/rules.js';
import { Arena } from './arena.js';
import { Clock } from './clock.js';
import { Controls } from './controls.js';
import { Prediction } from './prediction.js';

export class Game {
  readonly id: bigint;
  readonly arena: Arena;
  readonly controls: Controls;
  readonly prediction: Prediction;
  readonly clock = new Clock();
  readonly scores = new Map<bigint, number>();
  /** A running mean. */
  packetBytes = 0;
  /** What is on the screen. */
  drawn: (Moment & { sight: Vector }) | undefined;
  readonly #decoder: ReplicationDecoder;
  #now = 0;
  #newestReport = 0n;
  #shots: Shot[] = [];
  #shotCount = 0;
  #loadedAt = 0;

  private constructor(id: bigint, rig: v1.Rig, scene: EmbeddedScene, decoder: ReplicationDecoder) {
    scene.step({ spawn: [{ id, rig: RIG }] });
    const { sessions } = scene.inspect({ output: { bones: v1.Output_Bones.ALL, hitboxes: true } });
    this.id = id;
    this.arena = new Arena(rig, sessions[0] as v1.SessionResult);
    this.controls = new Controls(this.arena.renderer.domElement, () => this.shoot());
    this.prediction = new Prediction(scene, id);
    this.#decoder = decoder;
  }

  static async join({ id, scene, setup }: Welcome): Promise<Game> {
    // Only the server casts rays, and a history would make each checkpoint large.
    const description = { ...fromBinary(v1.SceneSchema, scene), history: undefined };
    const rig = description.rigs[RIG] as v1.Rig;
    return new Game(
      id,
      rig,
      await EmbeddedScene.create(description),
      await ReplicationDecoder.create(setup),
    );
  }

  /** Takes the messages that have come, and draws. `now` is in seconds. */
  play(messages: (Report | Outcome)[], now: number): Commands {
    const dt = now - this.#now;
    this.#now = now;
    for (const message of messages) {
      if (message.kind === 'report') this.#takeReport(message);
      else this.#takeOutcome(message);
    }
    const tick = this.clock.tickAt(now);
    this.prediction.advanceTo(BigInt(Math.ceil(tick)), this.controls.input);
    this.#draw(tick, dt);
    return {
      sentAt: now,
      ...this.prediction.latest,
      shots: this.#shots,
      acknowledgement: this.#decoder.acknowledgement(),
      wantsState: this.prediction.wantsState,
    };
  }

  /** Along the crosshair. Undefined while the crossbow is being loaded. */
  shoot(): Shot | undefined {
    if (!this.drawn || this.#now < this.#loadedAt || this.#shots.length === MOST_SHOTS)
      return undefined;
    this.#loadedAt = this.#now + TICKS_PER_SHOT / TICK_HZ;
    const { tick, fraction, sight: origin } = this.drawn;
    const [direction, firedAt] = [this.controls.aim, this.prediction.latest.tick];
    const shot = { number: ++this.#shotCount, firedAt, origin, direction, tick, fraction };
    this.#shots.push(shot);
    const along = (axis: keyof Vector): number => origin[axis] + RANGE * direction[axis];
    this.arena.showShot(this.id, { x: along('x'), y: along('y'), z: along('z') });
    return shot;
  }

  #takeReport(report: Report): void {
    if (report.packet) {
      this.#decoder.receive(report.packet, this.#now);
      this.packetBytes += 0.05 * (report.packet.length - this.packetBytes);
    }
    if (report.tick < this.#newestReport) return;
    this.#newestReport = report.tick;
    this.clock.observe(report, this.#now);
    this.prediction.confirm(report);
    this.#shots = this.#shots.filter(({ number }) => number > report.lastShot);
  }

  #takeOutcome({ shooter, end, victim, score }: Outcome): void {
    this.scores.set(shooter, score);
    if (shooter !== this.id) this.arena.showShot(shooter, end);
    this.arena.showHit(victim);
  }

  #draw(ownTick: number, dt: number): void {
    const { frame, body } = this.prediction;
    const { tick, fraction, poses } = this.#decoder.sample(this.#now);
    if (!frame || tick === 0n) return;
    for (const { id, pose, root } of poses) this.arena.figure(id).setPose(pose, root);

    // The screen's frames fall between ticks.
    const early = Math.min(Math.max(Number(frame.number) - ownTick, 0), 1) / TICK_HZ;
    const sight = sightOf({ ...body, x: body.x - early * body.vx, z: body.z - early * body.vz });
    const own = this.arena.figure(this.id);
    own.update(frame);
    own.position.set(sight.x, 0, sight.z);
    own.rotation.set(0, this.controls.yaw, 0);

    this.arena.draw(sight, this.controls.aim, dt);
    this.drawn = { tick, fraction, sight };
  }
}
