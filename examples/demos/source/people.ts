// The demos of the mannequin.
import { type Demo, at, cos, line, loop, mannequin, sin, turned, unit, vec } from './helpers';

export const AT_EASE = {
  named: {
    leftUpperArm: turned('z', -76),
    leftLowerArm: turned('y', -14),
    rightUpperArm: turned('z', 76),
    rightLowerArm: turned('y', 14),
    leftUpperLeg: turned('z', 3),
    rightUpperLeg: turned('z', -3),
  },
};

export const reach: Demo = {
  imports: mannequin('hero'),
  scene: {
    rigs: {
      hero: {
        parameters: [
          { name: 'interest', initial: 1 },
          { name: 'hands free', type: 'BOOL', initial: 1 },
        ],
        joints: [
          { bone: 'leftLowerArm', hinge: 'Y', limit: { min_degrees: -140, max_degrees: 5 } },
        ],
        sets: [
          {
            name: 'glance',
            solvers: [
              {
                name: 'head',
                look_at: { root: 'chest', tip: 'head', target: 'hand', half_life_seconds: 0.1 },
              },
            ],
          },
          {
            name: 'reach',
            processors: [
              { compare: { parameter: 'hands free', op: 'EQUAL', value: 1 } },
              { parameter: { name: 'interest' } },
            ],
            fade_in_seconds: 0.4,
            fade_out_seconds: 0.4,
            solvers: [
              {
                name: 'left arm',
                limb: { root: 'leftUpperArm', tip: 'leftHand', target: 'hand', pole: 'elbow' },
              },
            ],
          },
        ],
      },
    },
  },
  ticks: loop(
    'hero',
    {
      pose: AT_EASE,
      targets: {
        hand: { entity: 'ball' },
        elbow: { position: vec([0.6, 0.9, -0.1]), space: 'CHARACTER' },
      },
    },
    8,
    (phase) => ({
      entities: {
        ball: at([
          0.44 + 0.1 * sin(2 * phase),
          1.5 + 0.2 * cos(2 * phase),
          0.3 - 0.06 * sin(2 * phase),
        ]),
      },
      updates: [{ id: 1, parameters: { interest: unit(1.3 - 1.6 * sin(phase - 0.4)) } }],
    }),
  ),
};

export const watch: Demo = {
  imports: mannequin('sentry'),
  scene: {
    rigs: {
      sentry: {
        slots: [{ name: 'gaze', when_empty: { aimer: {} } }],
        sets: [
          {
            name: 'watch',
            processors: [
              { aimer_has_target: {} },
              { look_at_range: { min_degrees: 70, max_degrees: 120 } },
            ],
            fade_in_seconds: 0.3,
            fade_out_seconds: 0.3,
            solvers: [
              {
                name: 'head',
                look_at: {
                  root: 'spine',
                  tip: 'head',
                  target: 'gaze',
                  body_weight: 0.4,
                  half_life_seconds: 0.08,
                },
              },
            ],
          },
        ],
      },
    },
  },
  ticks: loop('sentry', { pose: AT_EASE, aimer: { target: { entity: 'bird' } } }, 8, (phase) => ({
    entities: {
      bird: at([
        1.05 * sin(phase - 0.16),
        1.6 + 0.25 * sin(2 * phase + 0.1),
        1.05 * cos(phase - 0.16),
      ]),
    },
  })),
};

/** What the game tells the archer, by tick. Each stretch closes another gate. */
const ARCHERS_DAY = new Map<number, object>([
  [150, { controller: { mode: 'reload' } }],
  [220, { controller: { mode: '' } }],
  [330, { controller: { state: 'swim' } }],
  [400, { controller: { state: 'idle' } }],
  [490, { parameters: { arrows: 0 } }],
  [550, { parameters: { arrows: 5 } }],
]);

export const bow: Demo = {
  imports: mannequin('archer'),
  scene: {
    rigs: {
      archer: {
        bones: [
          ...line('leftHand', {
            grip: [0.07, 0, 0],
            upperLimb: [-0.01, 0.2, 0],
            upperBend: [-0.06, 0.18, 0],
            upperTip: [-0.1, 0.14, 0],
          }),
          ...line('grip', {
            lowerLimb: [-0.01, -0.2, 0],
            lowerBend: [-0.06, -0.18, 0],
            lowerTip: [-0.1, -0.14, 0],
          }),
        ],
        sockets: [
          { name: 'string', bone: 'upperTip', offset: at([0, -1.04, 0]) },
          { name: 'arrowhead', bone: 'grip', offset: at([0.14, 0, 0]) },
          { name: 'nock', bone: 'grip', offset: at([-0.58, 0.03, 0.13]) },
        ],
        parameters: [{ name: 'arrows', type: 'INT', initial: 5 }],
        controller: {
          states: ['idle', 'run', 'swim'],
          modes: ['reload', 'dodge'],
          stances: ['stand', 'crouch', 'prone'],
        },
        slots: [
          { name: 'mark', when_empty: { aimer: {} } },
          { name: 'draw', when_empty: { socket: 'nock' } },
          { name: 'elbow', when_empty: { point: vec([-0.7, 1.5, 0.1]) } },
        ],
        sets: [
          {
            name: 'bow aim',
            processors: [
              { state: { states: ['swim'], exclude: true } },
              { mode: { exclude: true } },
              { stance: { stances: ['stand', 'crouch'] } },
              { compare: { parameter: 'arrows', op: 'GREATER', value: 0 } },
            ],
            fade_in_seconds: 0.45,
            fade_out_seconds: 0.45,
            solvers: [
              {
                name: 'torso',
                aim: {
                  tip: 'spine',
                  target: 'mark',
                  axis: vec([0.9, 0.25, 0.35]),
                  up_axis: vec([0, 1, 0]),
                },
              },
              {
                name: 'bow arm',
                aim: {
                  tip: 'leftUpperArm',
                  socket: 'arrowhead',
                  target: 'mark',
                  axis: vec([1, 0, 0]),
                  up_axis: vec([0, 1, 0]),
                },
              },
              {
                name: 'string arm',
                limb: { root: 'rightUpperArm', tip: 'rightHand', target: 'draw', pole: 'elbow' },
              },
              { name: 'head', look_at: { root: 'neck', tip: 'head', target: 'mark' } },
            ],
          },
        ],
      },
    },
  },
  ticks: loop(
    'archer',
    {
      pose: {
        named: {
          ...AT_EASE.named,
          hips: turned('y', -20),
          leftLowerArm: undefined,
          leftUpperLeg: turned('z', 7),
          rightUpperLeg: turned('z', -7),
        },
      },
      aimer: { target: { entity: 'mark' } },
      controller: { state: 'idle', stance: 'stand' },
    },
    10,
    (phase, tick) => ({
      entities: { mark: at([0.95 + 0.35 * sin(phase), 1.55 + 0.2 * sin(2 * phase), 1.15]) },
      updates: ARCHERS_DAY.has(tick) ? [{ id: 1, ...ARCHERS_DAY.get(tick) }] : undefined,
    }),
  ),
};
