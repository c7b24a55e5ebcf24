// The game's side of the example: walkers in rows, each holding out a lantern.
import { create } from '@bufbuild/protobuf';
import { type TickInit, readColumn, toColumn, v1 } from 'sinew-client';

const DT = 1 / 60;
/** That of the clip, in metres a second. */
const WALKING_SPEED = 1.25;
const ROW_LENGTH = 100;
const SPACING = 2;
const LANTERN = { x: -0.2, y: 1.2, z: 0.3, swing: 0.4 };

/** The server plays the walk, and then bends the arm. */
export function describeScene(mannequin: v1.Rig): v1.Scene {
  const arm = { root: 'rightUpperArm', tip: 'rightHand', target: 'lantern' };
  const carry = create(v1.IkSetSchema, { solvers: [{ kind: { case: 'limb', value: arm } }] });
  return create(v1.SceneSchema, {
    rigs: { walker: { ...mannequin, sets: [...mannequin.sets, carry] } },
    output: { form: v1.Output_Form.BLOCKS, world: ['rightHand'] },
  });
}

export class Walkers {
  readonly #ids: BigUint64Array;
  /** How far into its stride each one starts. */
  readonly #phases: Float32Array;
  // A tick is copied as it is sent, so one set of arrays serves them all.
  readonly #roots: Float64Array;
  readonly #lanterns: Float64Array;

  constructor(count: number) {
    this.#ids = BigUint64Array.from({ length: count }, (_, i) => BigInt(i + 1));
    this.#phases = Float32Array.from({ length: count }, (_, i) => (0.618 * i) % 1);
    this.#roots = new Float64Array(3 * count);
    this.#lanterns = new Float64Array(3 * count);
  }

  /** Moves every root and every lantern. Tick 1 spawns the walkers first. */
  tick(number: number): TickInit {
    this.#moveTo(number);
    const ids = toColumn(this.#ids);
    const targets = [{ slot: 'lantern', positions: toColumn(this.#lanterns) }];
    const move = { ids, rootPositions: toColumn(this.#roots), targets };
    if (number > 1) return { dt: DT, blocks: [move] };

    const states = { names: ['walk'], indices: toColumn(new Uint32Array(this.#ids.length)) };
    const plays = [{ states, atSeconds: toColumn(this.#phases) }];
    return { dt: DT, blocks: [{ ids, spawn: 'walker', plays }, move] };
  }

  /** How far the worst hand is from its lantern, along any axis. */
  worstMiss({ number, blocks, problems: [problem] }: v1.Frame): number {
    if (problem) throw new Error(`${problem.path}: ${problem.message}`);
    this.#moveTo(Number(number));
    const hands = readColumn(Float64Array, blocks[0]?.worldPositions ?? new Uint8Array());
    const lanterns = this.#lanterns;
    let worst = 0;
    for (let i = 0; i < lanterns.length; ++i) {
      worst = Math.max(worst, Math.abs((hands[i] ?? NaN) - (lanterns[i] ?? NaN)));
    }
    return worst;
  }

  #moveTo(number: number): void {
    const [phases, roots, lanterns] = [this.#phases, this.#roots, this.#lanterns];
    for (let i = 0; i < phases.length; ++i) {
      const x = SPACING * (i % ROW_LENGTH);
      const z = WALKING_SPEED * DT * number - SPACING * Math.floor(i / ROW_LENGTH);
      const stride = (phases[i] ?? 0) + DT * number;
      roots[3 * i] = x;
      roots[3 * i + 2] = z;
      lanterns[3 * i] = x + LANTERN.x;
      lanterns[3 * i + 1] = LANTERN.y + LANTERN.swing * Math.abs(stride - Math.round(stride));
      lanterns[3 * i + 2] = z + LANTERN.z;
    }
  }
}
