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

const SECONDS = 12;

/** A player who walks, glances aside, crouches, turns round, walks back and waves. */
function trackers(phase: number): Record<string, object> {
  const now = phase * SECONDS;
  const eased = (start: number, end: number): number => smooth((now - start) / (end - start));
  const during = (start: number, end: number, ease: number): number =>
    eased(start, start + ease) - eased(end - ease, end);

  const yaw = 0.25 + 0.5 * eased(5.6, 7) + 0.5 * eased(9.4, 10.8);
  const walking = during(0.3, 2.9, 0.5) + during(6.8, 9.5, 0.5);
  const crouch = during(3.8, 5.8, 0.9);
  const x = -0.8 + 1.6 * (eased(0.3, 2.9) - eased(6.8, 9.5)) + 0.2 * crouch;
  const y = 1.57 - 0.03 * walking - 0.6 * crouch;
  const hand = (side: number, out: number, up: number, ahead: number): object => ({
    translation: vec([
      x + side * out * cos(yaw) + ahead * sin(yaw),
      y + up,
      ahead * cos(yaw) - side * out * sin(yaw),
    ]),
    // At rest the palms are down and the fingers point outward.
    rotation: facing(yaw - side / 4, 0),
  });
  const wave = during(10.4, 12, 0.6);
  return {
    headset: {
      translation: vec([x, y, 0]),
      rotation: facing(yaw - 0.18 * during(2.8, 4, 0.45), 0.06 * crouch),
    },
    left: hand(1, 0.24, -0.45, 0.28 - 0.1 * crouch),
    right: hand(
      -1,
      0.24 + wave * (0.12 + 0.08 * sin(2 * now)),
      0.5 * wave - 0.45,
      0.28 - 0.1 * crouch,
    ),
  };
}

export const vrAvatar: Demo = {
  imports: mannequin('avatar', 'walk'),
  scene: {
    ground: { planes: [{ name: 'floor' }] },
    rigs: {
      avatar: {
        sets: [
          {
            name: 'tracking',
            solvers: [{ name: 'body', whole_body: { preset: 'HEAD_AND_HANDS', grounding: {} } }],
          },
        ],
      },
    },
  },
  ticks: loop(
    'avatar',
    {
      targets: {
        head: { entity: 'headset', rotation: {} },
        leftHand: { entity: 'left', rotation: {} },
        rightHand: { entity: 'right', rotation: {} },
      },
    },
    SECONDS,
    (phase) => ({ entities: trackers(phase) }),
  ),
};
