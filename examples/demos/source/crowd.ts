// Walkers in lanes, on hills. Each rides one of two entities, so that a tick need not name any.
import {
  type Demo,
  type Point,
  at,
  base64,
  cos,
  mannequin,
  sin,
  ticksOf,
  turned,
  vec,
} from './helpers';

const [LANES, RANKS] = [50, 40];
const SPACING = { lane: 1.5, rank: 1.9 };
const SECONDS = 12;
const WALKING_SPEED = 1.25;
/** Walkers start at this many points of their stride. */
const PHASES = 8;
const HILLS = { samples: 49, cell: 2.5 };

/** From 0 to 1, and the same on every run. */
function noise(seed: number): number {
  const mixed = Math.imul(seed ^ (seed << 11), 0x9e3779b1);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 26) / 64;
}

/** The lowest ids are nearest to the middle. Places are in the frame of the entity. */
const WALKERS = Array.from({ length: LANES * RANKS }, (_, i) => {
  const [lane, rank] = [i % LANES, Math.floor(i / LANES)];
  const way = lane % 2 === 0 ? 'north' : 'south';
  const x = (lane - LANES / 2 + 0.4 * noise(3 * i)) * SPACING.lane;
  const z = (rank - RANKS / 2 + 0.6 * noise(3 * i + 1)) * SPACING.rank;
  // In 32nds of a metre, which leaves most of each number's bytes at zero.
  const place = [way === 'north' ? x : -x, 0, z].map((part) => Math.round(32 * part) / 32);
  return { way, place, phase: Math.floor(PHASES * noise(3 * i + 2)) };
})
  .sort((a, b) => Math.hypot(...a.place) - Math.hypot(...b.place))
  .map((walker, i) => ({ ...walker, id: i + 1 }));

function spawnBlock(way: string, phase: number): object {
  const own = WALKERS.filter((walker) => walker.way === way && walker.phase === phase);
  return {
    spawn: 'walker',
    ids: base64(BigUint64Array.from(own, ({ id }) => BigInt(id))),
    shared: {
      root_entity: way,
      stand_on_ground: true,
      aimer: { target: { entity: 'target' } },
      play: [{ state: 'walk', at_seconds: phase / PHASES }],
    },
    root_positions: base64(Float64Array.from(own.flatMap(({ place }) => place))),
  };
}

const CORNER = (-HILLS.cell * (HILLS.samples - 1)) / 2;

function heightOf(sample: number): number {
  const x = CORNER + HILLS.cell * (sample % HILLS.samples);
  const z = CORNER + HILLS.cell * Math.floor(sample / HILLS.samples);
  return Number((1.7 * sin(x / 43) * cos(z / 37) + 0.7 * sin((x + z) / 27 + 0.3)).toFixed(2));
}

const flight = (phase: number): Point => [-16 * cos(phase), 4.2, 1 + 5 * sin(phase)];

export const crowd: Demo = {
  imports: mannequin('walker', 'walk'),
  scene: {
    rigs: {
      walker: {
        slots: [{ name: 'gaze', when_empty: { aimer: {} } }],
        sets: [
          { name: 'feet', max_level: 0, solvers: [{ name: 'legs', grounder: {} }] },
          {
            name: 'watch',
            max_level: 1,
            processors: [{ look_at_range: { min_degrees: 100, max_degrees: 150 } }],
            fade_in_seconds: 0.4,
            fade_out_seconds: 0.4,
            solvers: [{ name: 'head', look_at: { target: 'gaze', body_weight: 0.25 } }],
          },
        ],
      },
    },
    level_of_detail: {
      observers: ['target'],
      bands: [
        { from_distance: 10, period: 2 },
        { from_distance: 20, period: 4 },
        { from_distance: 34, period: 8 },
      ],
    },
    ground: {
      height_fields: [
        {
          name: 'hills',
          origin: vec([CORNER, 0, CORNER]),
          columns: HILLS.samples,
          column_step: vec([HILLS.cell, 0, 0]),
          row_step: vec([0, 0, HILLS.cell]),
          heights: Array.from({ length: HILLS.samples ** 2 }, (_, i) => heightOf(i)),
        },
      ],
    },
  },
  ticks: ticksOf(
    {
      blocks: ['north', 'south'].flatMap((way) =>
        Array.from({ length: PHASES }, (_, phase) => spawnBlock(way, phase)),
      ),
    },
    SECONDS / 2,
    (phase) => {
      const walked = WALKING_SPEED * SECONDS * phase;
      return {
        dt: 0.0333,
        entities: {
          north: at([0, 0, walked]),
          south: { ...at([0, 0, -walked]), ...turned('y', 180) },
          target: at(flight(phase + 0.2)),
        },
      };
    },
  ),
};
