// The demos of a server that does not trust its clients.
import { CROSSBOW_AIM } from './animated';
import {
  type Demo,
  type Point,
  at,
  base64,
  cos,
  mannequin,
  sin,
  smooth,
  ticksOf,
  turned,
  vec,
} from './helpers';
import { HISTORY_TICKS, LAG_TICKS, cheatingPose } from './shared';

const REACH = {
  sets: [
    { name: 'reach', solvers: [{ name: 'left arm', limb: { role: 'leftArm', target: 'hand' } }] },
  ],
};
const RULES = ['stretch', 'scale', 'joint', 'turn_speed', 'target_distance', 'target_speed'];
const ONLY_REPORT = { rules: Object.fromEntries(RULES.map((rule) => [rule, 'REPORT'])) };
const CHEAT_SECONDS = 10;

/** What the client sends at `time`. The cheats come one by one, and go together. */
function cheatsAt(time: number): object {
  const [forearm = 0, knee = 0, head = 0, grab = 0] = [0.5, 2.2, 3.9, 5.6].map(
    (start) => smooth((time - start) / 0.6) - smooth((time - 8.8) / 0.6),
  );
  const hand: Point = [0.28 + 0.1 * grab, 0.98 + 0.1 * grab, 0.12 + 0.85 * grab];
  return {
    pose: cheatingPose({ forearm: 1 + forearm / 2, knee: -55 * knee, head: 180 * head }),
    targets: { hand: { position: vec(hand), space: 'CHARACTER' } },
  };
}

export const cheat: Demo = {
  imports: [...mannequin('guarded', 'idle'), ...mannequin('as sent', 'idle')],
  scene: {
    rigs: { guarded: { guard: {}, ...REACH }, 'as sent': { guard: ONLY_REPORT, ...REACH } },
  },
  ticks: ticksOf(
    {
      spawn: [
        { id: 1, rig: 'guarded' },
        { id: 2, rig: 'as sent' },
      ],
      updates: [{ id: 2, root: at([0.9, 0, -0.9]) }],
    },
    CHEAT_SECONDS / 2,
    (phase, tick) => {
      const [before, shared] = [phase - 1 / (30 * CHEAT_SECONDS), phase].map((when) =>
        cheatsAt(when * CHEAT_SECONDS),
      );
      const isNews = tick === 0 || JSON.stringify(before) !== JSON.stringify(shared);
      const blocks = [{ ids: base64(BigUint64Array.of(1n, 2n)), shared }];
      return { dt: 0.0333, blocks: isNews ? blocks : undefined };
    },
  ),
};

const LAP = { ticks: 252, radius: 2.34 };
const SHOOTER: Point = [0, 0, -3.6];
/** In the shooter's character space, near enough. */
const MUZZLE: Point = [-0.08, 1.35, 0.84];

const runnerAt = (tick: number, height = 0): Point => [
  LAP.radius * sin(tick / LAP.ticks),
  height,
  1 + LAP.radius * cos(tick / LAP.ticks),
];

export const rewind: Demo = {
  imports: [...mannequin('shooter', 'attack'), ...mannequin('runner', 'run')],
  scene: {
    rigs: {
      shooter: {
        animator: { states: [{ name: 'aim', clip: 'attack', from_seconds: 0.5, speed: 0 }] },
        sets: [
          {
            name: 'aim',
            solvers: [{ name: 'crossbow', weapon_aim: { ...CROSSBOW_AIM, max_yaw_degrees: 30 } }],
          },
        ],
      },
      runner: { animator: { initial: 'run' }, hitboxes: { humanoid: {} } },
    },
    history: { ticks: HISTORY_TICKS },
  },
  ticks: ticksOf(
    {
      spawn: [
        { id: 1, rig: 'runner' },
        { id: 2, rig: 'shooter' },
      ],
    },
    (LAP.ticks + HISTORY_TICKS) / 60,
    (_, tick) => {
      const seen = runnerAt(tick - LAG_TICKS, 1.25);
      const [x, , z] = seen.map((part, axis) => part - (SHOOTER[axis] ?? 0)) as Point;
      const bearing = Math.atan2(x, z);
      const [cosine, sine] = [Math.cos(bearing), Math.sin(bearing)];
      const origin: Point = [
        MUZZLE[0] * cosine + MUZZLE[2] * sine,
        MUZZLE[1],
        SHOOTER[2] + MUZZLE[2] * cosine - MUZZLE[0] * sine,
      ];
      const ray = {
        origin: vec(origin),
        direction: vec(seen.map((part, axis) => part - (origin[axis] ?? 0)) as Point),
        max_distance: 9,
        tick: tick + 1 - LAG_TICKS,
        show_sessions: [1],
      };
      return {
        updates: [
          { id: 1, root: { ...at(runnerAt(tick)), ...turned('y', 90 + (360 * tick) / LAP.ticks) } },
          {
            id: 2,
            root: { ...at(SHOOTER), ...turned('y', (bearing * 180) / Math.PI) },
            targets: { target: { position: vec(seen) } },
          },
        ],
        rays: tick >= HISTORY_TICKS ? [ray] : undefined,
      };
    },
  ),
};
