// The demos of animals.
import { type Demo, type Point, at, cos, line, loop, sin, vec } from './helpers';

const TAIL = ['tail1', 'tail2', 'tail3', 'tail4', 'tail5'];

const legs = (side: string, x: number): object[] => [
  ...line('withers', {
    [`${side}Shoulder`]: [x, -0.07, 0],
    [`${side}Elbow`]: [0, -0.22, -0.06],
    [`${side}Wrist`]: [0, -0.24, 0.03],
    [`${side}Forepaw`]: [0, -0.05, 0.06],
  }),
  ...line('pelvis', {
    [`${side}Hip`]: [x, -0.05, 0],
    [`${side}Knee`]: [0, -0.19, 0.09],
    [`${side}Hock`]: [0, -0.17, -0.15],
    [`${side}Hindpaw`]: [0, -0.15, 0.05],
  }),
];

export const HOUND = [
  ...line(undefined, {
    pelvis: [0, 0.58, -0.25],
    back: [0, 0.01, 0.25],
    withers: [0, 0.01, 0.25],
    neck: [0, 0.11, 0.11],
    head: [0, 0.08, 0.07],
    muzzle: [0, 0.04, 0.1],
    nose: [0, -0.01, 0.11],
  }),
  ...line('head', { leftEar: [0.08, 0.22, -0.02] }),
  ...line('head', { rightEar: [-0.08, 0.22, -0.02] }),
  ...line('pelvis', {
    tail1: [0, 0.03, -0.1],
    tail2: [0, 0, -0.1],
    tail3: [0, 0.01, -0.1],
    tail4: [0, 0.03, -0.1],
    tail5: [0, 0.05, -0.09],
    tailTip: [0, 0.06, -0.07],
  }),
  ...legs('left', 0.09),
  ...legs('right', -0.09),
];

export const animal: Demo = {
  scene: {
    rigs: {
      hound: {
        bones: HOUND,
        joints: TAIL.map((bone) => ({ bone, cone_degrees: 40 })),
        slots: [{ name: 'tail', modifiers: [{ spring: { half_life_seconds: 0.04 } }] }],
        sets: [
          {
            name: 'wag',
            solvers: [
              {
                name: 'tail',
                chain: {
                  root: 'tail1',
                  tip: 'tailTip',
                  target: 'tail',
                  method: 'FABRIK',
                  iterations: 20,
                },
              },
            ],
          },
          {
            name: 'watch',
            solvers: [
              {
                name: 'head',
                look_at: {
                  root: 'neck',
                  tip: 'head',
                  target: 'gaze',
                  body_weight: 0.45,
                  clamp_degrees: 70,
                  half_life_seconds: 0.1,
                },
              },
            ],
          },
        ],
      },
    },
  },
  ticks: loop(
    'hound',
    { targets: { tail: { entity: 'lure' }, gaze: { entity: 'treat' } } },
    6,
    (phase) => ({
      entities: {
        lure: at([
          -0.26 * cos(4 * phase),
          0.84 + 0.04 * sin(phase),
          -0.64 - 0.09 * sin(4 * phase) ** 2,
        ]),
        treat: at([0.6 * sin(phase - 0.08), 0.8 + 0.2 * sin(2 * phase), 1.05]),
      },
    }),
  ),
};

const ARMS = [0, 1, 2, 3, 4, 5];
/** Each link's step outward and upward. */
const ARM_CURVE = [
  [0.1, -0.06],
  [0.11, -0.06],
  [0.09, -0.1],
  [0.07, -0.12],
  [0.08, -0.11],
  [0.11, -0.07],
  [0.12, -0.01],
] as const;

const arm = (n: number): object[] =>
  line(
    'mantle',
    Object.fromEntries(
      ARM_CURVE.map(([out, up], i): [string, Point] => [
        i + 1 < ARM_CURVE.length ? `arm${n}_${i}` : `tip${n}`,
        [out * sin(n / 6 + 1 / 12), up, out * cos(n / 6 + 1 / 12)],
      ]),
    ),
  );

export const tentacles: Demo = {
  scene: {
    rigs: {
      octopus: {
        bones: [
          ...line(undefined, { root: [0, 0, 0], mantle: [0, 0.55, 0] }),
          ...ARMS.flatMap(arm),
        ],
        sets: [
          {
            name: 'stand',
            solvers: [
              {
                name: 'four arms',
                chain: {
                  method: 'FABRIK',
                  bones_above_tip: 6,
                  iterations: 20,
                  tips: [1, 2, 3, 4].map((n) => ({ bone: `tip${n}`, measured_in: 'root' })),
                },
              },
            ],
          },
          {
            name: 'feel',
            solvers: [
              {
                name: 'two arms',
                chain: {
                  method: 'CCD',
                  spread: 0.85,
                  iterations: 60,
                  bones_above_tip: 6,
                  tips: [
                    { bone: 'tip0', target: 'left' },
                    { bone: 'tip5', target: 'right' },
                  ],
                },
              },
            ],
          },
        ],
      },
    },
  },
  ticks: loop(
    'octopus',
    { targets: { left: { entity: 'shrimp' }, right: { entity: 'crab' } } },
    6,
    (phase) => ({
      entities: {
        shrimp: at([0.3 + 0.1 * sin(2 * phase), 0.55 + 0.18 * cos(2 * phase), 0.5]),
        crab: at([-0.52 + 0.06 * cos(phase), 0.45 + 0.25 * sin(phase + 0.2), 0.32]),
      },
      updates: [
        {
          id: 1,
          pose: {
            named: {
              mantle: { translation: vec([0.05 * sin(phase), 0.44 + 0.05 * sin(2 * phase), 0]) },
            },
          },
        },
      ],
    }),
  ),
};
