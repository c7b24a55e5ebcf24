// The guides of the demos in examples/demos/source/animated.ts and crowd.ts, and of the station.
import type { Control, Rig, WeaponAim } from 'sinew/v1';
import { MathUtils } from 'three';
import { SHOULDERS, targetAt } from '../../../../examples/demos/source/shared';
import { vector } from '../model/geometry';
import { weaponAimsOf } from '../model/links';
import { entityKey, parameterKey } from '../sources/overrides';
import { type DemoContext, type Guide, type Slider, asSwitch, parameter, scripted } from './guide';

const HERO = '1';

const aimSet = ({ world }: DemoContext): Control | undefined =>
  world.find(HERO)?.inputs.controls?.[0];

function controlAim({ player }: DemoContext, change: Omit<Control, 'set'>): void {
  player.overrides.setControl(HERO, { set: 'aim', ...change });
}

const weaponAim = (rig: Rig = {}): WeaponAim => weaponAimsOf(rig)[0] ?? {};

const TARGET_PITCH: Slider = {
  title: 'target pitch',
  range: [-60, 60],
  get: ({ world }) => {
    const { y, z } = vector(world.entities.get('target')?.translation);
    return Math.round(MathUtils.radToDeg(Math.atan2(y - SHOULDERS, z)));
  },
  set: ({ player }, degrees) => {
    const [x, y, z] = targetAt(degrees);
    player.overrides.setEntity('target', { translation: { x, y, z } });
  },
};

export const CROSSBOW: Guide = {
  about: 'Both guards play the same clips. The weapon aim fades in and out with the attack.',
  captions: { 1: 'corrected', 2: 'bare animation' },
  camera: { centre: [-0.5, 1.35, 0.45], radius: 1.85, heading: -48, elevation: 10 },
  widgets: [
    {
      title: 'IK',
      isOn: (context) => aimSet(context)?.active ?? true,
      turn: (context, active) => controlAim(context, { active }),
    },
    {
      title: 'strength',
      range: [0, 1],
      get: (context) => aimSet(context)?.weight,
      set: (context, weight) => controlAim(context, { weight }),
    },
    {
      title: 'pitch limit',
      range: [0, 90],
      get: ({ world }) => weaponAim(world.find(HERO)?.rig).maxPitchDegrees,
      set: ({ player }, degrees) =>
        player.adjust('guard', (rig) => void (weaponAim(rig).maxPitchDegrees = degrees)),
    },
    asSwitch(parameter('auto attack', [0, 1])),
    {
      title: 'on demand',
      text: 'Attack',
      press: ({ world, player }) => {
        for (const { id } of world.characters) player.command(id, { parameters: { attack: 1 } });
      },
    },
    parameter('attack speed', [0.05, 2]),
    scripted('target sweeps', [entityKey('target')], TARGET_PITCH),
    TARGET_PITCH,
  ],
};

const SPEED = parameter('speed', [0, 3.5]);
const LEAN = parameter('lean', [0, 1]);

export const LAYERS: Guide = {
  about:
    'Idle, walk and run blend by speed. One layer takes over the upper body, and one adds a lean.',
  camera: { centre: [0, 1, 0.5], radius: 1.3, heading: -40 },
  widgets: [
    scripted('speed varies', [parameterKey(HERO, 'speed')], SPEED),
    SPEED,
    scripted('lean varies', [parameterKey(HERO, 'lean')], LEAN),
    LEAN,
    {
      title: 'upper body',
      text: 'Attack',
      press: ({ player }) =>
        player.command(HERO, { play: [{ layer: 'upper body', state: 'attack' }] }),
    },
  ],
};

export const CROWD: Guide = {
  about:
    'A tick sends three entities: two that the walkers ride, and the target. The nearest ' +
    'walkers watch it and fit their feet to the hills. The farther ones update less often.',
  camera: { centre: [0, 0, 1], radius: 14, heading: -14, elevation: 23 },
  widgets: [
    {
      title: 'target flies',
      isOn: ({ player }) => !player.overrides.has(entityKey('target')),
      turn: ({ world, player: { overrides } }, on) =>
        on
          ? overrides.remove(entityKey('target'))
          : overrides.setEntity('target', world.entities.get('target') ?? {}),
    },
  ],
};

export const STATION: Guide = {
  about:
    'DetourCrowd steered these people. The engine gets only their velocities, twice a second, ' +
    'and from those it turns their bodies and plans their steps, on the stairs and in the queues too.',
  camera: { centre: [40, 1, 21], radius: 15, heading: 205, elevation: 27 },
  widgets: [],
};
