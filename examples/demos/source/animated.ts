// The demos in which the engine plays the mannequin's clips.
import { type Demo, at, mannequin, rounded, sin, smooth, ticksOf, vec } from './helpers';
import { targetAt } from './shared';

export const CROSSBOW_AIM = { target: 'target', muzzle: 'muzzle', foregrip: 'foregrip' };
const ON_TARGET = { target: { entity: 'target' } };

export const crossbow: Demo = {
  imports: mannequin('guard', 'idle', 'attack'),
  scene: {
    rigs: {
      guard: {
        parameters: [
          { name: 'attack', type: 'TRIGGER' },
          { name: 'auto attack', type: 'BOOL', initial: 1 },
          { name: 'attack speed', initial: 0.35 },
        ],
        animator: {
          states: [
            { clip: 'idle' },
            { clip: 'attack', once: true, speed_parameter: 'attack speed' },
          ],
          transitions: [
            {
              from_state: 'idle',
              to_state: 'attack',
              conditions: [{ parameter: 'attack' }],
              fade_seconds: 0.4,
            },
            {
              from_state: 'idle',
              to_state: 'attack',
              conditions: [{ parameter: 'auto attack' }],
              exit_time: 0.35,
              fade_seconds: 0.4,
            },
            { from_state: 'attack', to_state: 'idle', exit_time: 0.9, fade_seconds: 0.4 },
          ],
        },
        sets: [
          {
            name: 'aim',
            processors: [{ animator_state: { states: ['attack'] } }],
            solvers: [{ name: 'crossbow', weapon_aim: { ...CROSSBOW_AIM, max_pitch_degrees: 45 } }],
          },
        ],
      },
    },
  },
  ticks: ticksOf(
    {
      spawn: [1, 2].map((id) => ({ id, rig: 'guard' })),
      updates: [
        { id: 1, targets: ON_TARGET },
        { id: 2, targets: ON_TARGET, root: at([-1.5, 0, 0]), global_weight: 0 },
      ],
    },
    15.2,
    (phase) => ({ entities: { target: at(targetAt(58 * sin(2 * phase))) } }),
  ),
};

const ATTACK = [{ layer: 'upper body', state: 'attack' }];

export const layers: Demo = {
  imports: mannequin('ranger'),
  scene: {
    rigs: {
      ranger: {
        parameters: [{ name: 'speed' }, { name: 'lean' }],
        animator: {
          states: [
            {
              name: 'move',
              blend: {
                parameter: 'speed',
                points: [{ clip: 'idle' }, { clip: 'walk', x: 1.25 }, { clip: 'run', x: 3.5 }],
              },
            },
            { clip: 'attack', once: true, speed: 0.5 },
            { name: 'leaning', clip: 'lean', from_seconds: 0.6, to_seconds: 1.4 },
          ],
          layers: [
            {
              name: 'upper body',
              mask: { bones: ['spine'] },
              blend_in_seconds: 0.3,
              blend_out_seconds: 0.4,
            },
            {
              name: 'lean',
              additive: true,
              reference: 'lean',
              initial: 'leaning',
              weight_parameter: 'lean',
            },
          ],
        },
        sets: [
          {
            name: 'aim',
            processors: [{ animator_state: { states: ['attack'], layer: 'upper body' } }],
            solvers: [{ name: 'crossbow', weapon_aim: { ...CROSSBOW_AIM, max_yaw_degrees: 30 } }],
          },
        ],
      },
    },
  },
  ticks: ticksOf(
    {
      spawn: [{ id: 1, rig: 'ranger' }],
      updates: [{ id: 1, targets: { target: { position: vec([-0.08, 1.45, 1.7]) } } }],
    },
    14,
    (phase, tick) => {
      const time = 14 * phase;
      const [run, stop] = [smooth((time - 7) / 1.5), smooth((time - 11) / 1.5)];
      const speed = rounded((1.25 + 2.25 * run) * (1 - stop) + 1.25 * smooth(time - 13));
      const lean = rounded(smooth(time - 3) - smooth(time - 7));
      const play = [20, 270, 520].includes(tick) ? ATTACK : undefined;
      return { updates: [{ id: 1, parameters: { speed, lean }, play }] };
    },
  ),
};
