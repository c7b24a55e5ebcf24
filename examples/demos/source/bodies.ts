// The demos of the whole-body solver.
import {
  type Demo,
  type Point,
  at,
  cos,
  loop,
  mannequin,
  rounded,
  sin,
  smooth,
  vec,
} from './helpers';
import { AT_EASE } from './people';

/** Eases from each of `stops` to the next, and from the last to the first. */
function tour(stops: Point[], phase: number): Point {
  const along = phase * stops.length;
  const stop = (i: number): Point => stops[(Math.floor(along) + i) % stops.length] ?? [0, 0, 0];
  const mix = (axis: 0 | 1 | 2): number =>
    stop(0)[axis] + (stop(1)[axis] - stop(0)[axis]) * smooth(along % 1);
  return [mix(0), mix(1), mix(2)];
}

const HANDHOLDS: Point[] = [
  [0.35, 1.2, 0.3],
  [0.4, 1.35, 0.95],
  [1.05, 1.5, 0.25],
  [0.45, 2, 0.25],
  [-0.45, 1.3, 0.65],
  [0.3, 0.25, 0.55],
];

export const pull: Demo = {
  imports: mannequin('hero'),
  scene: {
    rigs: { hero: { sets: [{ name: 'pull', solvers: [{ name: 'body', whole_body: {} }] }] } },
  },
  ticks: loop('hero', { pose: AT_EASE, targets: { leftHand: { entity: 'ball' } } }, 8, (phase) => ({
    entities: { ball: at(tour(HANDHOLDS, phase)) },
  })),
};

/** About X by `pitch`, and then about Y by `yaw`. Both are in turns. */
const facing = (yaw: number, pitch: number): object => ({
  x: rounded(cos(yaw / 2) * sin(pitch / 2)),
  y: rounded(sin(yaw / 2) * cos(pitch / 2)),
  z: rounded(-sin(yaw / 2) * sin(pitch / 2)),
  w: rounded(cos(yaw / 2) * cos(pitch / 2)),
});

const HEADSET: Point[] = [
  [0, 1.56, 0],
  [0.45, 1.55, 0.2],
  [0.4, 1.05, 0.35],
  [-0.3, 1.56, 0.1],
];

/** A player who looks about, crouches and waves. */
function trackers(phase: number): Record<string, object> {
  const [x, y, z] = tour(HEADSET, phase);
  const yaw = 0.13 * sin(phase);
  const hand = (side: number, out: number, up: number, ahead: number): object => ({
    translation: vec([
      x + side * out * cos(yaw) + ahead * sin(yaw),
      y + up,
      z + ahead * cos(yaw) - side * out * sin(yaw),
    ]),
    // At rest the palms are down and the fingers point outward.
    rotation: facing(yaw - side / 4, 0),
  });
  const wave = smooth(3 * sin(phase - 0.6));
  return {
    headset: {
      translation: vec([x, y, z]),
      rotation: facing(yaw + 0.06 * sin(3 * phase), 0.15 * (1.56 - y)),
    },
    left: hand(1, 0.26, -0.4 + 0.06 * sin(2 * phase), 0.36),
    right: hand(-1, 0.28 + wave * (0.12 + 0.1 * sin(10 * phase)), 0.5 * wave - 0.42, 0.3),
  };
}

export const vrAvatar: Demo = {
  imports: mannequin('avatar'),
  scene: {
    ground: { planes: [{ name: 'floor' }] },
    rigs: {
      avatar: {
        sets: [
          {
            name: 'tracking',
            solvers: [
              {
                name: 'body',
                whole_body: {
                  preset: 'HEAD_AND_HANDS',
                  grounding: { foot_lock: { release_distance: 0.1, release_degrees: 20 } },
                },
              },
            ],
          },
        ],
      },
    },
  },
  ticks: loop(
    'avatar',
    {
      pose: AT_EASE,
      targets: {
        head: { entity: 'headset', rotation: {} },
        leftHand: { entity: 'left', rotation: {} },
        rightHand: { entity: 'right', rotation: {} },
      },
    },
    6,
    (phase) => ({ entities: trackers(phase) }),
  ),
};
