// Plays a character that no player has: it runs from place to place, and shoots at a foe.
import {
  ARENA_RADIUS,
  type Body,
  type Input,
  SIGHT_HEIGHT,
  TICK_HZ,
  type Vector,
  directionOf,
  inputOf,
} from '../shared/rules.js';

const CHEST_HEIGHT = 1.3;
const TURN_PER_TICK = 3 / TICK_HZ;
const SHOTS_PER_TICK = 0.5 / TICK_HZ;
const NEW_FOES_PER_TICK = 0.25 / TICK_HZ;

export class Bot {
  readonly #random: () => number;
  #goal: Vector | undefined;
  #foe: number;
  #yaw = 0;

  constructor(random: () => number) {
    this.#random = random;
    this.#foe = random();
  }

  /** `shot` is a direction, if it shoots. */
  think(body: Body, foes: Body[]): { input: Input; shot?: Vector } {
    const random = this.#random;
    if (!this.#goal || Math.hypot(this.#goal.x - body.x, this.#goal.z - body.z) < 1) {
      const [angle, radius] = [2 * Math.PI * random(), ARENA_RADIUS * Math.sqrt(random())];
      this.#goal = { x: radius * Math.sin(angle), y: 0, z: radius * Math.cos(angle) };
    }
    const heading = Math.atan2(this.#goal.x - body.x, this.#goal.z - body.z);

    if (random() < NEW_FOES_PER_TICK) this.#foe = random();
    const foe = foes[Math.floor(this.#foe * foes.length)] ?? body;
    const wanted = Math.atan2(foe.x - body.x, foe.z - body.z) - this.#yaw;
    const turn = Math.atan2(Math.sin(wanted), Math.cos(wanted));
    this.#yaw += Math.min(Math.max(turn, -TURN_PER_TICK), TURN_PER_TICK);
    const distance = Math.hypot(foe.x - body.x, foe.z - body.z);
    const pitch = Math.atan2(CHEST_HEIGHT - SIGHT_HEIGHT, Math.max(distance, 2));

    const aim = directionOf(this.#yaw, pitch);
    const wobble = (): number => 0.1 * (random() - 0.5);
    const shoots = Math.abs(turn) < 0.1 && random() < SHOTS_PER_TICK;
    return {
      input: inputOf(directionOf(heading, 0), aim),
      shot: shoots ? directionOf(this.#yaw + wobble(), pitch + wobble()) : undefined,
    };
  }
}
