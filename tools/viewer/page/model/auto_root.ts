// The first bone that turns, when the user has chosen only the tip.
import type { Joint, Rig } from 'sinew/v1';
import { type Node, type Skeleton, ancestorsOf } from './skeleton';

const LIMB_ROLES = ['left', 'right'].flatMap((side) => [
  [`${side}UpperArm`, `${side}LowerArm`, `${side}Hand`],
  [`${side}UpperLeg`, `${side}LowerLeg`, `${side}Foot`],
]);

const bonesBelow = (node: Node): Node[] => node.children.filter(({ isSocket }) => !isSocket);

/** A URDF's fixed joint is a hinge with no range. */
const isFixed = ({ limit }: Joint = {}): boolean =>
  limit !== undefined && (limit.minDegrees ?? 0) === (limit.maxDegrees ?? 0);

/**
 * The bones that move above `tip`, from the top, up to where another limb branches off. A single
 * bone, such as a twist bone or a gripper's finger, is no limb.
 */
function branchAbove({ joints = [] }: Rig, tip: Node): Node[] {
  const branch: Node[] = [];
  for (let [below, node] = [tip, tip.parent]; node; [below, node] = [node, node.parent]) {
    const forks = bonesBelow(node).some((child) => child !== below && bonesBelow(child).length > 0);
    if (forks && branch.length > 0) break;
    const { name } = node;
    if (!isFixed(joints.find(({ bone }) => bone === name))) branch.unshift(node);
  }
  return branch;
}

/** The upper and lower bones of the arm or leg that `tip` ends, if the rig has roles. */
function limbOfRoles(rig: Rig, skeleton: Skeleton, tip: Node): Node[] | undefined {
  const branch = branchAbove(rig, tip);
  for (const roles of LIMB_ROLES) {
    const [upper, lower, end] = roles.map((role) => skeleton.find(rig.roles?.[role]));
    const ends = end === tip || (end && branch.includes(end));
    if (upper && lower && ends && (end === tip || branch.includes(lower))) return [upper, lower];
  }
  return undefined;
}

export function chainRoot(rig: Rig, skeleton: Skeleton, tip: Node): Node | undefined {
  return (limbOfRoles(rig, skeleton, tip) ?? branchAbove(rig, tip))[0];
}

/** Without roles, the engine finds the middle joint. */
export function limbJoints(rig: Rig, skeleton: Skeleton, tip: Node): (Node | undefined)[] {
  return limbOfRoles(rig, skeleton, tip) ?? [ancestorsOf(tip).at(-2)];
}
