// The demos of ground. Each gait is animated for a flat floor, and the engine fits it to the ground.
import { HOUND } from './creatures';
import {
  type Demo,
  type Point,
  at,
  cos,
  loop,
  mannequin,
  rounded,
  sin,
  turned,
  vec,
} from './helpers';

const SECONDS = 6;
/** The part of each cycle in which a foot is planted. */
const STANCE = 0.6;

type Offset = [up: number, forward: number];
interface Leg {
  bones: [hip: string, knee: string, ankle: string];
  /** At rest. */
  thigh: Offset;
  shin: Offset;
  /** Where in the cycle it starts. */
  phase: number;
}
interface Gait {
  stride: number;
  lift: number;
  /** How far the hips are below their rest. */
  crouch: number;
}

const pitchOf = ([up, forward]: Offset): number => (Math.atan2(forward, up) * 180) / Math.PI;

/** The leg's rotations after walking `distance`, with its sole level. */
function swing({ bones, thigh, shin, phase }: Leg, gait: Gait, distance: number): object {
  const cycle = (distance / gait.stride + phase) % 1;
  const airborne = Math.max(0, (cycle - STANCE) / (1 - STANCE));
  const ahead = airborne > 0 ? (-STANCE / 2) * cos(airborne / 2) : STANCE / 2 - cycle;
  const ankle: Offset = [
    thigh[0] + shin[0] + gait.crouch + gait.lift * sin(airborne / 2),
    thigh[1] + shin[1] + gait.stride * ahead,
  ];

  const [upper, lower, span] = [Math.hypot(...thigh), Math.hypot(...shin), Math.hypot(...ankle)];
  const way = Math.sign(thigh[1] * shin[0] - thigh[0] * shin[1]);
  const corner = (beside: number, opposite: number): number =>
    (way * Math.acos((span ** 2 + beside ** 2 - opposite ** 2) / (2 * span * beside)) * 180) /
    Math.PI;
  const wrapped = (degrees: number): number => degrees - 360 * Math.round(degrees / 360);
  const thighTurn = wrapped(pitchOf(ankle) + corner(upper, lower) - pitchOf(thigh));
  const shinTurn = wrapped(pitchOf(ankle) - corner(lower, upper) - pitchOf(shin));
  return {
    [bones[0]]: turned('x', thighTurn),
    [bones[1]]: turned('x', shinTurn - thighTurn),
    [bones[2]]: turned('x', -shinTurn),
  };
}

/** Ticks at half the usual rate, since each holds a whole pose. */
const walk = (rig: string, start: object, speed: number, update: (z: number) => object): object[] =>
  loop(rig, start, SECONDS / 2, (phase) => ({
    updates: [{ id: 1, ...update(speed * SECONDS * phase) }],
  })).map((tick) => ({ dt: 0.0333, ...tick }));

const stepping = (legs: Leg[], gait: Gait, distance: number): object =>
  Object.fromEntries(legs.flatMap((leg) => Object.entries(swing(leg, gait, distance))));

/** A strip along Z, 1.4 m wide. */
function ribbon(name: string, profile: Offset[]): object {
  return {
    name,
    vertices: profile.flatMap(([y, z]) => [-0.7, y, z, 0.7, y, z].map(rounded)),
    triangles: profile.slice(1).flatMap((_, i) => [0, 2, 1, 1, 2, 3].map((n) => 2 * i + n)),
  };
}

const HUMAN_GAIT: Gait = { stride: 0.8, lift: 0.12, crouch: 0.04 };
const HUMAN_LEGS = ['left', 'right'].map((side, i): Leg => ({
  bones: [`${side}UpperLeg`, `${side}LowerLeg`, `${side}Foot`],
  thigh: [-0.42, 0.025],
  shin: [-0.42, -0.025],
  phase: i / 2,
}));
const STEPS = [0, 1, 2, 3].flatMap((i): Offset[] => [
  [0.15 * i, 0.6 + 0.4 * i],
  [0.15 * (i + 1), 0.6 + 0.4 * i],
]);
const COURSE: Offset[] = [[0, -0.5], ...STEPS, [0.6, 2.6], [0, 4.25], [0, 5.3]];
/** As a character controller has it: the steps are a ramp. */
const rootHeight = (z: number): number =>
  Math.max(0, Math.min((z - 0.3) * 0.375, 0.6, ((4.25 - z) * 0.6) / 1.65));

export const stepsAndSlope: Demo = {
  imports: mannequin('walker'),
  scene: {
    rigs: {
      walker: {
        sets: [
          {
            name: 'walk',
            solvers: [
              { name: 'body', humanoid: { grounding: { half_life_seconds: 0.04, foot_lock: {} } } },
            ],
          },
        ],
      },
    },
    ground: { meshes: [ribbon('steps and slope', COURSE)] },
  },
  ticks: walk('walker', {}, 0.8, (z) => ({
    root: at([0, rootHeight(z), z]),
    pose: {
      named: {
        hips: at([0, 0.98 - HUMAN_GAIT.crouch, 0]),
        leftUpperArm: turned('z', -76),
        rightUpperArm: turned('z', 76),
        leftLowerArm: turned('y', -24 + 16 * cos(z / HUMAN_GAIT.stride)),
        rightLowerArm: turned('y', 24 + 16 * cos(z / HUMAN_GAIT.stride)),
        ...stepping(HUMAN_LEGS, HUMAN_GAIT, z),
      },
    },
  })),
};

const HOUND_GAIT: Gait = { stride: 0.4, lift: 0.07, crouch: 0.06 };
const HOUND_LEGS = ['left', 'right'].flatMap((side, i): Leg[] => [
  {
    bones: [`${side}Shoulder`, `${side}Elbow`, `${side}Wrist`],
    thigh: [-0.22, -0.06],
    shin: [-0.24, 0.03],
    phase: i / 2,
  },
  {
    bones: [`${side}Hip`, `${side}Knee`, `${side}Hock`],
    thigh: [-0.19, 0.09],
    shin: [-0.17, -0.15],
    phase: (1 - i) / 2,
  },
]);
const HILL = { columns: 13, rows: 25, cell: 0.2, origin: [-1.5, 0, -0.6] as Point };

function hillHeight(sample: number): number {
  const x = HILL.cell * (sample % HILL.columns) - 1.2;
  const z = HILL.cell * Math.floor(sample / HILL.columns) - 2.4;
  return rounded(0.6 * Math.exp(-(x ** 2 + z ** 2) / 1.4));
}

export const animalOnAHill: Demo = {
  scene: {
    rigs: {
      hound: {
        bones: HOUND,
        sets: [
          {
            name: 'walk',
            solvers: [
              {
                name: 'legs',
                grounder: { legs: HOUND_LEGS.map(({ bones: [root, , tip] }) => ({ root, tip })) },
              },
            ],
          },
        ],
      },
    },
    ground: {
      height_fields: [
        {
          name: 'hill',
          origin: vec(HILL.origin),
          columns: HILL.columns,
          column_step: vec([HILL.cell, 0, 0]),
          row_step: vec([0, 0, HILL.cell]),
          heights: Array.from({ length: HILL.columns * HILL.rows }, (_, i) => hillHeight(i)),
        },
      ],
    },
  },
  ticks: walk('hound', { stand_on_ground: true }, 0.6, (z) => ({
    root: at([0, 0, z]),
    pose: {
      named: {
        pelvis: at([0, 0.58 - HOUND_GAIT.crouch, -0.25]),
        ...stepping(HOUND_LEGS, HOUND_GAIT, z),
      },
    },
  })),
};
