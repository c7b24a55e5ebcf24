// What a demo's scenario and its controls in the viewer must agree on.
import { type Point, at, cos, sin, turned } from './helpers';

/** The height that the mannequin's crossbow turns about. */
export const SHOULDERS = 1.42;

/** The crossbow scene's target, so many degrees above level, in line with the barrel. */
export const targetAt = (degrees: number): Point => [
  -0.08,
  SHOULDERS + 1.55 * sin(degrees / 360),
  1.55 * cos(degrees / 360),
];

export interface Cheats {
  /** The right forearm's length, as a multiple of its own. */
  forearm: number;
  /** In degrees; below 0 is backward. */
  knee: number;
  head: number;
}

/** The mannequin, holding out its right arm. */
export const cheatingPose = ({ forearm, knee, head }: Cheats): object => ({
  named: {
    leftUpperArm: turned('z', -76),
    rightUpperArm: turned('y', 60),
    rightHand: at([-0.26 * forearm, 0, 0.02 * forearm]),
    leftLowerLeg: turned('x', knee),
    head: turned('y', head),
  },
});

/** How many ticks late the shooter sees the runner. */
export const LAG_TICKS = 15;
export const HISTORY_TICKS = 30;
