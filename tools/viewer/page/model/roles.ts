// Solvers that name roles, expanded into the limbs, chains, look-ats and aims that they stand for.
import type {
  Aim,
  Limb,
  LookAt,
  Rig,
  Solver,
  WholeBody,
  WholeBody_Effector as Effector,
} from 'sinew/v1';
import { toVec3 } from './geometry';
import { Skeleton } from './skeleton';

const LIMBS = new Map<string | undefined, [root: string, tip: string]>([
  ['leftArm', ['leftUpperArm', 'leftHand']],
  ['rightArm', ['rightUpperArm', 'rightHand']],
  ['leftLeg', ['leftUpperLeg', 'leftFoot']],
  ['rightLeg', ['rightUpperLeg', 'rightFoot']],
]);
const PARTS = [
  ['leftArm', 'leftHand'],
  ['rightArm', 'rightHand'],
  ['leftLeg', 'leftFoot'],
  ['rightLeg', 'rightFoot'],
] as const;
const SPINE = ['spine', 'chest', 'upperChest', 'neck'];
const PRESET: Effector[] = ['head', ...PARTS.map(([, role]) => role)].map((role) => ({ role }));
const BOTH_LEGS: Limb[] = [{ role: 'leftLeg' }, { role: 'rightLeg' }];

function withBones<T extends Limb | Aim>({ roles = {} }: Rig, span: T): T {
  if (!span.role) return span;
  const [root, tip] = LIMBS.get(span.role) ?? [span.role, span.role];
  return { ...span, root: roles[root], tip: roles[tip] };
}

function withHead(rig: Rig, look: LookAt): LookAt {
  const skeleton = Skeleton.of(rig);
  const head = skeleton.find(rig.roles?.head);
  if (look.tip || !head) return look;
  return {
    root: SPINE.map((role) => rig.roles?.[role]).find(Boolean),
    axis: toVec3(skeleton.forward.clone().transformDirection(head.restFrame.clone().invert())),
    ...look,
    tip: head.name,
  };
}

/** A limb for each hand and foot, and a chain from the pelvis for any other effector. */
function pulledParts(rig: Rig, { preset, effectors = [], pelvis }: WholeBody): Solver[] {
  const boneOf = ({ bone, role }: Effector): string | undefined =>
    role ? rig.roles?.[role] : bone;
  const implied = preset === 'HEAD_AND_HANDS' || effectors.length === 0 ? PRESET : [];
  const listed = effectors.map(boneOf);
  return [...effectors, ...implied.filter((each) => !listed.includes(boneOf(each)))].map((each) => {
    const [tip, target] = [boneOf(each), each.target ?? each.role ?? each.bone];
    const [role] = PARTS.find(([, part]) => tip && rig.roles?.[part] === tip) ?? [];
    return role
      ? { limb: withBones<Limb>(rig, { role, target }) }
      : { chain: { root: pelvis ?? rig.roles?.hips, tip, target } };
  });
}

export function expandRoles(rig: Rig, solver: Solver): Solver[] {
  const { limb, lookAt, aim, humanoid, grounder, weaponAim, wholeBody } = solver;
  if (wholeBody) return pulledParts(rig, wholeBody);
  if (limb) return [{ limb: withBones(rig, limb) }];
  if (aim) return [{ aim: withBones(rig, aim) }];
  if (lookAt) return [{ lookAt: withHead(rig, lookAt) }];
  if (grounder) return (grounder.legs ?? BOTH_LEGS).map((leg) => ({ limb: withBones(rig, leg) }));
  if (weaponAim)
    return [weaponAim.holdingArm, weaponAim.otherArm].flatMap((arm) =>
      arm ? [{ limb: withBones(rig, arm) }] : [],
    );
  if (!humanoid) return [solver];
  return [
    ...PARTS.map(([role, part]) => ({
      limb: withBones<Limb>(rig, { role, target: part, ...humanoid[part] }),
    })),
    { lookAt: withHead(rig, { target: 'look', ...humanoid.look }) },
  ];
}
