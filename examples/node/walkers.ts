// The game's side of the example: walkers in rings, each holding out a lantern.
import { create } from '@bufbuild/protobuf';
import { type TickInit, readColumn, toColumn, v1 } from 'sinew-client';

const TICKS_PER_SECOND = 60;
const ROW_LENGTH = 100;
const SPACING = 6;
const RING_RADIUS = 2;
/** The walkers of a group are equally far round their rings. */
const GROUPS = 7;
/** That of the mannequin's clip, in metres a second. */
const WALKING_SPEED = 1.25;
const LANTERN = { right: 0.25, up: 1.25, ahead: 0.3 };

/** The server plays the walk, and then bends the arm. */
export function sceneFor(mannequin: v1.Rig): v1.Scene {
  const carry = create(v1.IkSetSchema, {
    solvers: [{ kind: { case: 'limb', value: { role: 'rightArm', target: 'lantern' } } }],
  });
  return create(v1.SceneSchema, {
    rigs: { walker: { ...mannequin, sets: [carry] } },
    output: { form: v1.Output_Form.BLOCKS, playing: true, world: ['rightHand'] },
  });
}

export class Walkers {
  readonly #ids: BigUint64Array;
  // A tick is copied as it is sent, so one set of arrays serves them all.
  readonly #positions: Float64Array;
  readonly #rotations: Float32Array;

  constructor(count: number) {
    this.#ids = BigUint64Array.from({ length: count }, (_, i) => BigInt(i + 1));
    this.#positions = new Float64Array(3 * count);
    this.#rotations = new Float32Array(4 * count);
  }

  /** Spawns everyone, each at another point of the stride. */
  firstTick(): TickInit {
    const count = this.#ids.length;
    const play = {
      states: { names: ['walk'], indices: toColumn(new Uint32Array(count)) },
      atSeconds: toColumn(Float32Array.from({ length: count }, (_, i) => (0.618 * i) % 1)),
    };
    const position = { x: -LANTERN.right, y: LANTERN.up, z: LANTERN.ahead };
    const shared = { targets: { lantern: { position, space: v1.Target_Space.CHARACTER } } };
    return { blocks: [{ ids: toColumn(this.#ids), spawn: 'walker', shared, plays: [play] }] };
  }

  /** Moves every root to where it is at tick `number`. */
  tick(number: number): TickInit {
    const [positions, rotations] = [this.#positions, this.#rotations];
    for (let group = 0; group < GROUPS; ++group) {
      const heading = headingOf(group, number);
      const [x, z] = [-RING_RADIUS * Math.cos(heading), RING_RADIUS * Math.sin(heading)];
      const [y, w] = [Math.sin(heading / 2), Math.cos(heading / 2)];
      for (let i = group; i < this.#ids.length; i += GROUPS) {
        positions[3 * i] = centreX(i) + x;
        positions[3 * i + 2] = centreZ(i) + z;
        rotations[4 * i + 1] = y;
        rotations[4 * i + 3] = w;
      }
    }
    const block = {
      ids: toColumn(this.#ids),
      rootPositions: toColumn(positions),
      rootRotations: toColumn(rotations),
    };
    return { dt: 1 / TICKS_PER_SECOND, blocks: [block] };
  }

  /** How far, in metres, the worst hand of `frame` is from its lantern. */
  worstError(frame: v1.Frame): number {
    const hands = readColumn(Float64Array, frame.blocks[0]?.worldPositions ?? new Uint8Array());
    const radius = RING_RADIUS + LANTERN.right;
    let worst = 0;
    for (let group = 0; group < GROUPS; ++group) {
      const heading = headingOf(group, Number(frame.number));
      const [cos, sin] = [Math.cos(heading), Math.sin(heading)];
      for (let i = group; i < this.#ids.length; i += GROUPS) {
        const x = centreX(i) - radius * cos + LANTERN.ahead * sin - (hands[3 * i] ?? NaN);
        const y = LANTERN.up - (hands[3 * i + 1] ?? NaN);
        const z = centreZ(i) + radius * sin + LANTERN.ahead * cos - (hands[3 * i + 2] ?? NaN);
        worst = Math.max(worst, x * x + y * y + z * z);
      }
    }
    return Math.sqrt(worst);
  }
}

const centreX = (walker: number): number => SPACING * (walker % ROW_LENGTH);
const centreZ = (walker: number): number => SPACING * Math.floor(walker / ROW_LENGTH);

/** In radians about +Y, from +Z. */
const headingOf = (group: number, tick: number): number =>
  group + (WALKING_SPEED / RING_RADIUS) * (tick / TICKS_PER_SECOND);
