// What one click gives a character.
import type { HumanoidIk, Rig, Solver, Target } from 'sinew/v1';
import type { Vector3 } from 'three';
import { unusedName } from './authoring';
import { along, originOf, toVec3 } from './geometry';
import type { Skeleton } from './skeleton';

export interface Preset {
  title: string;
  help: string;
  needsRoles: boolean;
  isIn(rig: Rig): boolean;
  addTo(rig: Rig): void;
  /** Good first targets for its slots. */
  targets?(skeleton: Skeleton): Record<string, Target>;
}

const solversOf = ({ sets = [] }: Rig): Solver[] => sets.flatMap(({ solvers = [] }) => solvers);
const humanoidIn = (rig: Rig): HumanoidIk | undefined =>
  solversOf(rig).find(({ humanoid }) => humanoid)?.humanoid;

/** Adds one if there is none. */
function humanoidOf(rig: Rig): HumanoidIk {
  const humanoid = humanoidIn(rig) ?? {};
  if (humanoidIn(rig)) return humanoid;
  const sets = (rig.sets ??= []);
  const taken = sets.map(({ name }) => name);
  sets.unshift({ name: unusedName('body', taken), solvers: [{ name: 'humanoid', humanoid }] });
  return humanoid;
}

export const needsGround = (rig: Rig): boolean =>
  solversOf(rig).some(({ humanoid, grounder }) => grounder ?? humanoid?.grounding);

export const walks = ({ animator }: Rig): boolean =>
  animator?.states?.some(({ locomotion }) => locomotion) ?? false;

const restOf = (skeleton: Skeleton, role: string): Vector3 | undefined => {
  const node = skeleton.find(role);
  return node && originOf(node.restFrame);
};

/** At rest. Without roles, it is a guess from the size. */
export function legLengthOf(skeleton: Skeleton): number {
  const [hip, ankle] = [restOf(skeleton, 'leftUpperLeg'), restOf(skeleton, 'leftFoot')];
  return hip && ankle ? hip.distanceTo(ankle) : 0.4 * skeleton.size;
}

/** In character space, so that it goes along when the character walks. */
const carried = (point: Vector3): Target => ({ position: toVec3(point), space: 'CHARACTER' });

function handsInFront(skeleton: Skeleton): Record<string, Target> {
  const targets: Record<string, Target> = {};
  for (const side of ['left', 'right']) {
    const [shoulder, hand] = [restOf(skeleton, `${side}UpperArm`), restOf(skeleton, `${side}Hand`)];
    if (!shoulder || !hand) continue;
    const arm = shoulder.distanceTo(hand);
    const ahead = along(shoulder, skeleton.forward, 0.7 * arm);
    targets[`${side}Hand`] = carried(along(ahead, skeleton.up, -0.4 * arm));
  }
  return targets;
}

function lookAhead(skeleton: Skeleton): Record<string, Target> {
  const head = restOf(skeleton, 'head');
  return head ? { look: carried(along(head, skeleton.forward, 0.6 * skeleton.size)) } : {};
}

export const PRESETS: Preset[] = [
  {
    title: 'Feet on the ground',
    help: 'Fits the feet and the pelvis to the ground',
    needsRoles: true,
    isIn: needsGround,
    addTo: (rig) => void (humanoidOf(rig).grounding = {}),
  },
  {
    title: 'Look',
    help: 'The head and the spine follow a target',
    needsRoles: true,
    isIn: (rig) => humanoidIn(rig)?.look !== undefined,
    addTo: (rig) => void (humanoidOf(rig).look = { target: 'look' }),
    targets: lookAhead,
  },
  {
    title: 'Hands',
    help: 'Each hand reaches for a target',
    needsRoles: true,
    isIn: (rig) => humanoidIn(rig)?.leftHand !== undefined,
    addTo: (rig) => {
      const humanoid = humanoidOf(rig);
      humanoid.leftHand = { target: 'leftHand' };
      humanoid.rightHand ??= { target: 'rightHand' };
    },
    targets: handsInFront,
  },
  {
    title: 'Locomotion',
    help: 'It walks, runs and turns as its root moves. It needs a clip of a walk',
    needsRoles: false,
    isIn: walks,
    addTo: (rig) => {
      const { animator: { states = [] } = {}, clips = [] } = rig;
      const taken = [...states, ...clips].map(({ name }) => name);
      const name = unusedName('move', taken);
      const move = { name, locomotion: { facing: 'TRAVEL' as const } };
      rig.animator = { ...rig.animator, states: [...states, move], initial: name };
    },
  },
  {
    title: 'Guard',
    help: 'Corrects impossible poses and targets',
    needsRoles: false,
    isIn: ({ guard }) => guard !== undefined,
    addTo: (rig) => void (rig.guard = {}),
  },
  {
    title: 'Hitboxes',
    help: 'Shapes for rays to hit, which fit the mesh',
    needsRoles: true,
    isIn: ({ hitboxes }) => hitboxes?.humanoid !== undefined,
    addTo: (rig) => void (rig.hitboxes = { ...rig.hitboxes, humanoid: {} }),
  },
];
