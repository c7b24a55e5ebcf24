// A rig's bones and sockets as one tree. It takes any rig: an unknown parent, or one that would close
// a cycle, counts as none.
import type { Pose, Rig, Socket, Transform } from 'sinew/v1';
import { Box3, Matrix4, Quaternion, Vector3 } from 'three';
import { Y, Z, direction, matrix, originOf, quaternion, scaleOf, vector } from './geometry';

export interface Node {
  name: string;
  /** In Rig.bones; sockets follow the bones. */
  index: number;
  isSocket: boolean;
  parent: Node | undefined;
  children: Node[];
  rest: Transform;
  restLocal: Matrix4;
  /** In character space. */
  restFrame: Matrix4;
}

export function ancestorsOf(node: Node | undefined): Node[] {
  const ancestors: Node[] = [];
  for (let above = node?.parent; above; above = above.parent) ancestors.push(above);
  return ancestors.reverse();
}

function offsetOf({ offset, front, rear }: Socket): Transform | undefined {
  if (!front) return offset;
  const way = direction(vector(front).sub(vector(rear)), Z);
  const { x, y, z, w } = new Quaternion().setFromUnitVectors(Z, way);
  return { translation: front, rotation: { x, y, z, w } };
}

export class Skeleton {
  private static readonly cache = new WeakMap<Rig, Skeleton>();

  /** Depth first. */
  readonly nodes: Node[] = [];
  /** Its bones' longest side at rest. */
  readonly size: number;
  readonly forward: Vector3;
  readonly up: Vector3;
  private readonly byName = new Map<string | undefined, Node>();

  /** `rig` must not change afterwards. */
  static of(rig: Rig): Skeleton {
    const skeleton = Skeleton.cache.get(rig) ?? new Skeleton(rig);
    Skeleton.cache.set(rig, skeleton);
    return skeleton;
  }

  private constructor(rig: Rig) {
    const bones = rig.bones ?? [];
    const entries = [
      ...bones,
      ...(rig.sockets ?? []).map((socket) => ({
        name: socket.name,
        parent: socket.bone,
        rest: offsetOf(socket),
      })),
    ];
    const all = entries.map(({ name = '', rest = {} }, index): Node => ({
      name,
      index,
      rest,
      isSocket: index >= bones.length,
      parent: undefined,
      children: [],
      restLocal: matrix(rest),
      restFrame: matrix(rest),
    }));
    for (const node of all)
      if (node.name && !this.byName.has(node.name)) this.byName.set(node.name, node);
    for (const [role, name] of Object.entries(rig.roles ?? {})) {
      const node = this.byName.get(name);
      if (node?.name === name && !this.byName.has(role)) this.byName.set(role, node);
    }
    for (const node of all) {
      const parent = this.find(entries[node.index]?.parent);
      if (!parent || parent === node || ancestorsOf(parent).includes(node)) continue;
      node.parent = parent;
      parent.children.push(node);
    }
    const visit = (node: Node): void => {
      if (node.parent) node.restFrame.premultiply(node.parent.restFrame);
      this.nodes.push(node);
      node.children.forEach(visit);
    };
    all.filter((node) => !node.parent).forEach(visit);

    const sides = new Box3()
      .setFromPoints(all.slice(0, bones.length).map((node) => originOf(node.restFrame)))
      .getSize(new Vector3());
    this.size = Math.max(sides.x, sides.y, sides.z) || 1;
    const isAlong = (v: Vector3, axis: Vector3): boolean => Math.abs(v.dot(axis)) > 0.999;
    this.forward = direction(
      rig.forward,
      isAlong(direction(rig.up, Y), Z) ? Y.clone().negate() : Z,
    );
    this.up = direction(rig.up, isAlong(this.forward, Y) ? Z : Y);
  }

  find(name: string | undefined): Node | undefined {
    return this.byName.get(name);
  }

  /** Each node's frame, by index, for a pose and moved sockets under `root`. */
  place(root: Matrix4, pose: Pose = {}, sockets: Record<string, Transform> = {}): Matrix4[] {
    const rows = pose.bones && new Map(pose.bones.map((bone, row) => [bone, row]));
    const frames = new Array<Matrix4>(this.nodes.length);
    for (const node of this.nodes) {
      const row = node.isSocket ? undefined : rows ? rows.get(node.index) : node.index;
      const rest =
        node.isSocket && Object.hasOwn(sockets, node.name) ? sockets[node.name] : node.rest;
      const [translation, rotation, scale] = [
        vector(rest?.translation),
        quaternion(rest?.rotation),
        scaleOf(rest),
      ];
      if (row !== undefined) {
        if (pose.translations) translation.fromArray(pose.translations, 3 * row);
        if (pose.rotations) rotation.fromArray(pose.rotations, 4 * row);
        if (pose.scales) scale.fromArray(pose.scales, 3 * row);
      }
      const above = (node.parent && frames[node.parent.index]) ?? root;
      frames[node.index] = new Matrix4().compose(translation, rotation, scale).premultiply(above);
    }
    return frames;
  }
}
