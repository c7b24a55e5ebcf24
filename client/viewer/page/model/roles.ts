// Solvers that name roles, spelt out as the limbs, look-ats and aims that they stand for.
import type { Limb, Pointer, Rig, Solver } from '../api/messages';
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
const BOTH_LEGS: Limb[] = [{ role: 'leftLeg' }, { role: 'rightLeg' }];

function withBones<T extends Limb | Pointer>({ roles = {} }: Rig, span: T): T {
  if (!span.role) return span;
  const [root, tip] = LIMBS.get(span.role) ?? [span.role, span.role];
  return { ...span, root: roles[root], tip: roles[tip] };
}

function withHead(rig: Rig, look: Pointer): Pointer {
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

export function spellOut(rig: Rig, solver: Solver): Solver[] {
  const { limb, lookAt, aim, humanoid, grounder, weaponAim } = solver;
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
