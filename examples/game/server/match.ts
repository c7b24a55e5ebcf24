// The match. Each tick it moves ten characters by their inputs, has Sinew pose them and judge their
// shots, and tells the players. A bot plays each character that no player has.
import { toBinary } from '@bufbuild/protobuf';
import { ReplicationSource, type TickInit, type WebClient, type WebScene, v1 } from 'sinew-client';

import type { Shot } from '../shared/messages.js';
import {
  ARENA_RADIUS,
  type Body,
  CHARACTERS,
  type Input,
  RANGE,
  RIG,
  TICKS_PER_REPORT,
  directionOf,
  move,
  sightOf,
  updateOf,
} from '../shared/rules.js';
import { Bot } from './bot.js';
import type { LinkQuality } from './link.js';
import { Player } from './player.js';
import { describeScene } from './scene.js';

export interface MatchOptions {
  sinew: WebClient;
  link: LinkQuality;
  random: () => number;
}

interface Fighter {
  readonly id: bigint;
  readonly bot: Bot;
  player?: Player;
  body: Body;
  input: Input;
  score: number;
}

interface Fired {
  shooter: Fighter;
  shot: Shot;
}

function newFighter(index: number, random: () => number): Fighter {
  const { x, z } = directionOf((2 * Math.PI * index) / CHARACTERS, 0);
  const body = { x: 0.7 * ARENA_RADIUS * x, z: 0.7 * ARENA_RADIUS * z, vx: 0, vz: 0 };
  return {
    id: BigInt(index + 1),
    bot: new Bot(random),
    body,
    input: { run: [0, 0], aim: [0, 0, 1] },
    score: 0,
  };
}

/** The ray is cast at the moment that the shooter saw. Only the fields named here come from a page. */
const rayOf = ({
  shooter,
  shot: { origin, direction, tick, fraction },
}: Fired): NonNullable<TickInit['rays']>[number] => ({
  origin: { x: origin.x, y: origin.y, z: origin.z },
  direction: { x: direction.x, y: direction.y, z: direction.z },
  tick,
  fraction,
  maxDistance: RANGE,
  ignore: [shooter.id],
  blockedByGround: true,
});

export class Match {
  readonly #options: MatchOptions;
  readonly #description: Uint8Array;
  readonly #scene: WebScene;
  readonly #source: ReplicationSource;
  readonly #fighters: Fighter[];
  #tick = 0n;

  private constructor(options: MatchOptions, description: v1.Scene, source: ReplicationSource) {
    this.#options = options;
    this.#description = toBinary(v1.SceneSchema, description);
    this.#scene = options.sinew.openScene(description);
    this.#source = source;
    this.#fighters = Array.from({ length: CHARACTERS }, (_, i) => newFighter(i, options.random));
  }

  /** It has played its first tick. */
  static async start(options: MatchOptions): Promise<Match> {
    const description = await describeScene();
    const match = new Match(options, description, await ReplicationSource.create(description));
    await match.step();
    return match;
  }

  /** Takes a character from its bot. Undefined if players have them all. */
  join(write: (bytes: Uint8Array) => void): Player | undefined {
    const fighter = this.#fighters.find(({ player }) => !player);
    if (!fighter) return undefined;
    const encoder = this.#source.encoder();
    encoder.showAllBut([fighter.id]); // The page predicts that one.
    const player = new Player(encoder, write, this.#options.link, this.#options.random);
    player.tell({
      kind: 'welcome',
      id: fighter.id,
      scene: this.#description,
      setup: encoder.setup(),
    });
    fighter.score = 0;
    return (fighter.player = player);
  }

  leave(player: Player): void {
    for (const fighter of this.#fighters) if (fighter.player === player) fighter.player = undefined;
    player.close();
  }

  async step(): Promise<void> {
    ++this.#tick;
    const fired = this.#fighters.flatMap((fighter) => this.#act(fighter));
    const tick: TickInit = {
      spawn: this.#tick === 1n ? this.#fighters.map(({ id }) => ({ id, rig: RIG })) : [],
      updates: this.#fighters.map(({ id, body, input }) => updateOf(id, body, input)),
      rays: fired.map(rayOf),
    };
    const frame = await this.#scene.step(tick);
    this.#source.add(tick, frame);
    fired.forEach((each, i) => this.#judge(each, frame.rays[i] as v1.RayResult));
    if (this.#tick % BigInt(TICKS_PER_REPORT) === 0n) await this.#report(frame);
    for (const { player } of this.#fighters) player?.flush();
  }

  close(): Promise<void> {
    this.#source.close();
    return this.#scene.close();
  }

  #act(fighter: Fighter): Fired[] {
    const { input, shot } =
      fighter.player?.commandsFor(this.#tick, fighter.body) ?? this.#askBot(fighter);
    // For an input that is late, the last is the best guess. The page will be put right.
    fighter.input = input ?? fighter.input;
    fighter.body = move(fighter.body, fighter.input);
    return shot ? [{ shooter: fighter, shot }] : [];
  }

  /** A bot sees the present. */
  #askBot(fighter: Fighter): { input: Input; shot?: Shot } {
    const foes = this.#fighters.filter((other) => other !== fighter).map(({ body }) => body);
    const { input, shot: direction } = fighter.bot.think(fighter.body, foes);
    const [origin, tick] = [sightOf(fighter.body), this.#tick];
    return {
      input,
      shot: direction && { number: 0, firedAt: tick, origin, direction, tick, fraction: 0 },
    };
  }

  /** A ray that was refused, as one from before the history is, counts as a miss. */
  #judge(
    { shooter, shot }: Fired,
    { session: victim, hitbox, distance = RANGE }: v1.RayResult,
  ): void {
    if (victim) shooter.score += hitbox === 'head' ? 3 : 1;
    const along = (axis: 'x' | 'y' | 'z'): number =>
      shot.origin[axis] + distance * shot.direction[axis];
    const end = { x: along('x'), y: along('y'), z: along('z') };
    for (const { player } of this.#fighters) {
      player?.tell({
        kind: 'outcome',
        shooter: shooter.id,
        shot: shot.number,
        end,
        victim,
        hitbox,
        score: shooter.score,
      });
    }
  }

  async #report(frame: v1.Frame): Promise<void> {
    const asking = this.#fighters.filter(({ player }) => player?.wantsState).map(({ id }) => id);
    const output = { bones: v1.Output_Bones.NONE, state: true };
    const states =
      asking.length > 0
        ? await this.#options.sinew.inspectScene(this.#scene.id, output, asking)
        : undefined;
    for (const { id, body, player } of this.#fighters) {
      const own = (result: v1.SessionResult): boolean => result.id === id;
      const checksum = frame.sessions.find(own)?.checksum ?? 0n;
      player?.report({
        tick: this.#tick,
        body,
        checksum,
        state: states?.sessions.find(own)?.state,
      });
    }
  }
}
