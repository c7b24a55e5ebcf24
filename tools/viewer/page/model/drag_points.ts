// The points of a character that can be dragged: its targets, its poles and its aimer.
import type { SessionUpdate, Target } from 'sinew/v1';
import type { Vector3 } from 'three';
import type { Overrides } from '../sources/overrides';
import { along, originOf, squareTo, toVec3, vector } from './geometry';
import { type Linkage, linkagesOf, weaponAimsOf } from './links';
import type { Character, World } from './world';

export interface DragPoint {
  name: string;
  kind: 'target' | 'pole' | 'aimer';
  position: Vector3;
  /** The slot is empty, and `position` is only a good place to start from. */
  empty: boolean;
  moveTo(position: Vector3, overrides: Overrides): void;
}

function startOfTarget(owner: Character, { tip, ray }: Linkage): Vector3 {
  const position = owner.positionOf(tip);
  return ray
    ? along(position, ray.clone().transformDirection(owner.frameOf(tip)), 0.45 * owner.size)
    : position;
}

function startOfPole(owner: Character, { links, tip }: Linkage): Vector3 {
  const [base, middle] = [
    owner.positionOf(links[0]?.node),
    owner.positionOf(links[links.length >> 1]?.node),
  ];
  const line = owner.positionOf(tip).sub(base).normalize();
  const bend = middle.clone().sub(base).projectOnPlane(line);
  return along(
    middle,
    squareTo(line, bend.length() > 1e-4 * owner.size ? bend : owner.forward),
    0.2 * owner.size,
  );
}

function mover(
  world: World,
  owner: Character,
  key: string,
  target: Target | undefined,
  fill: (target: Target) => SessionUpdate,
): DragPoint['moveTo'] {
  return (position, overrides) => {
    const frame = target && world.frameOf(target, owner);
    const viewToWorld = world.worldToView.clone().invert();
    if (frame && target.entity) {
      // The entity moves, so that everything else that follows it does too.
      const offset = vector(target.position).applyMatrix4(frame).sub(originOf(frame));
      const translation = toVec3(position.clone().sub(offset).applyMatrix4(viewToWorld));
      overrides.setEntity(target.entity, { ...world.entities.get(target.entity), translation });
    } else {
      const local = position.clone().applyMatrix4(frame ? frame.clone().invert() : viewToWorld);
      overrides.set(owner.id, key, fill({ ...(frame && target), position: toVec3(local) }));
    }
  };
}

export function dragPointsOf(world: World, owner: Character): DragPoint[] {
  const targets = new Map(Object.entries(owner.inputs.targets ?? {}));
  const defaults = new Map(owner.rig.slots?.map((slot) => [slot.name, slot.whenEmpty]));
  const dragPoints = new Map<string, DragPoint>();
  const add = (name: string | undefined, kind: DragPoint['kind'], start?: () => Vector3): void => {
    if (!name || dragPoints.has(name)) return;
    const given = world.positionOf(targets.get(name), owner);
    const position = given ?? (defaults.get(name) ? undefined : start?.());
    const moveTo = mover(world, owner, `target ${name}`, targets.get(name), (target) => ({
      targets: { [name]: target },
    }));
    if (position) dragPoints.set(name, { name, kind, position, empty: !given, moveTo });
  };
  for (const linkage of linkagesOf(owner.rig)) {
    add(linkage.target, 'target', () => startOfTarget(owner, linkage));
    add(linkage.pole, 'pole', () => startOfPole(owner, linkage));
  }
  for (const { target, muzzle } of weaponAimsOf(owner.rig))
    add(target, 'target', () =>
      along(owner.positionOf(owner.skeleton.find(muzzle)), owner.forward, owner.size),
    );
  for (const name of targets.keys()) add(name, 'target');

  const aim = world.aimOf(owner);
  const readsAimer =
    [...defaults.values()].some((fallback) => fallback?.aimer) ||
    owner.rig.sets?.some((set) =>
      set.processors?.some((processor) => processor.lookAtRange ?? 'aimerHasTarget' in processor),
    );
  if (!aim && !readsAimer) return [...dragPoints.values()];
  return [
    ...dragPoints.values(),
    {
      name: 'aimer',
      kind: 'aimer',
      position: aim ?? along(owner.aimerOrigin, owner.forward, owner.size),
      empty: !aim,
      moveTo: mover(world, owner, 'aimer', owner.inputs.aimer?.target, (target) => ({
        aimer: { target },
      })),
    },
  ];
}
