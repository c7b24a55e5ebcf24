// A copy of a model, whose objects stand as a rig's bones do.
import { Group, Matrix4, Object3D, Quaternion } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

import { invalid, quoted } from '../errors.js';
import { type Model, findBones, sceneOf } from './bone_names.js';
import {
  type Placement,
  type Pose,
  type Result,
  type Rig,
  matrixOf,
  placementOf,
} from './results.js';

export interface BoundBone {
  readonly name: string;
  /** In Rig.bones. */
  readonly index: number;
  readonly object: Object3D;
  /** In the model's units, as the object's own transform is. */
  readonly rest: Placement;
  parent?: BoundBone;
}

/** What holds one part of a transform: a Vector3 or a Quaternion. */
interface Part {
  fromArray(numbers: ArrayLike<number>, offset: number): unknown;
  toArray(): number[];
}

/** One of rotation, translation and scale, for every bone. */
class Channel {
  readonly #parts: Part[];
  readonly #rests: number[][];
  readonly #size: number;
  /** The bones that the last pose gave. */
  #given: number[] = [];

  constructor(parts: Part[], size: number) {
    this.#parts = parts;
    this.#rests = parts.map((part) => part.toArray());
    this.#size = size;
  }

  /** Returns the bones that it wrote. An empty list of `bones` means all. */
  write(numbers: ArrayLike<number> = [], bones: ArrayLike<number> = []): readonly number[] {
    const count = numbers.length && (bones.length || this.#parts.length);
    if (numbers.length !== count * this.#size) {
      throw invalid(
        `wrong-length: pose: ${numbers.length} numbers for ${count} bones; bind the session's own rig`,
      );
    }
    if (
      count !== this.#given.length ||
      this.#given.some((bone, row) => bone !== (bones[row] ?? row))
    ) {
      const given = Array.from({ length: count }, (_, row) => bones[row] ?? row);
      const stray = given.find((bone) => !this.#parts[bone]);
      if (stray !== undefined) {
        throw invalid(
          `unknown-bone: pose: the rig has no bone ${stray}; bind the session's own rig`,
        );
      }
      for (const bone of this.#given) this.#parts[bone]?.fromArray(this.#rests[bone] ?? [], 0);
      this.#given = given;
    }
    this.#given.forEach((bone, row) => this.#parts[bone]?.fromArray(numbers, row * this.#size));
    return this.#given;
  }
}

/** Each object of `source`, with its like in `copy`. */
function pairsOf(source: Object3D, copy: Object3D): [Object3D, Object3D][] {
  const below = source.children.flatMap((child, i) => pairsOf(child, copy.children[i] as Object3D));
  return [[source, copy], ...below];
}

/** A rig may add some bones of its own to those of its file. */
function checkFit({ bones = [], skins = [] }: Rig, found: ReadonlyMap<string, Object3D>): void {
  const needed =
    2 * found.size < bones.length
      ? bones.map(({ name = '' }) => name)
      : skins.flatMap((skin) => skin.bones ?? []);
  const lacking = needed.find((name) => !found.has(name));
  if (lacking === undefined) return;
  throw invalid(
    `unknown-bone: the model has no node ${quoted(lacking)}; import the rig from this model`,
  );
}

/** Links the bones to their parents, and lists parents first. A link that would close a cycle is left out. */
function link(bones: BoundBone[], rig: Rig): BoundBone[] {
  const byName = new Map(bones.map((bone) => [bone.name, bone]));
  const lineOf = (bone?: BoundBone): BoundBone[] => (bone ? [...lineOf(bone.parent), bone] : []);
  for (const bone of bones) {
    const name = rig.bones?.[bone.index]?.parent;
    const parent = name ? byName.get(name) : undefined;
    if (!lineOf(parent).includes(bone)) bone.parent = parent;
  }
  return [...new Set([...bones.filter(({ parent }) => !parent), ...bones.flatMap(lineOf)])];
}

/** The `scale` that the rig was imported with: the median of its lengths over the model's. */
function unitOf(bones: BoundBone[]): number {
  const ratios = bones
    .filter(({ object, parent }) => !parent || object.parent === parent.object)
    .map(({ object, rest }) => rest.position.length() / object.position.length())
    .filter((ratio) => ratio > 0 && Number.isFinite(ratio))
    .sort((a, b) => a - b);
  const median = ratios[ratios.length >> 1] ?? 1;
  return Math.abs(median - 1) < 1e-5 ? 1 : median;
}

/** `face_z` turned the top bones, so what stands beside them must turn too. */
function turnStrays(scene: Object3D, tops: BoundBone[]): void {
  const top = tops.find(({ object }) => object.parent === scene);
  if (!top) return;
  const turn = new Quaternion()
    .copy(top.object.quaternion)
    .invert()
    .premultiply(top.rest.quaternion);
  for (const stray of scene.children) {
    stray.position.applyQuaternion(turn);
    stray.quaternion.premultiply(turn);
  }
}

export class Binding {
  /** Holds the copy, and takes it from the model's units to character space. */
  readonly group = new Group();
  /** In the rig's order. */
  readonly bones: readonly BoundBone[];
  readonly parentsFirst: readonly BoundBone[];
  /** The first bone that has no parent, whose place in the world gives the root. */
  readonly topName: string;
  readonly #unit: number;
  readonly #rotations: Channel;
  readonly #translations: Channel;
  readonly #scales: Channel;

  constructor(model: Model, rig: Rig) {
    const source = sceneOf(model);
    const found = findBones(model, new Set(rig.bones?.map(({ name = '' }) => name)));
    if (model !== source) checkFit(rig, found);
    const scene = clone(source);
    const copies = new Map(pairsOf(source, scene));
    const bones = (rig.bones ?? []).map(({ name = '', rest }, index): BoundBone => {
      const object =
        copies.get(found.get(name) as Object3D) ?? Object.assign(new Object3D(), { name });
      found.delete(name);
      return { name, index, object, rest: placementOf(rest) };
    });
    this.bones = bones;
    this.parentsFirst = link(bones, rig);
    const tops = this.parentsFirst.filter(({ parent }) => !parent);
    this.topName = tops[0]?.name ?? '';
    this.#unit = unitOf(bones);
    turnStrays(scene, tops);

    // The session's root places the model, whatever was done to the loaded scene.
    new Matrix4().decompose(scene.position, scene.quaternion, scene.scale);
    this.group.add(scene).scale.setScalar(this.#unit);
    for (const { object, rest, parent } of this.parentsFirst) {
      // The importer moves a foot under its shin, if the file has it elsewhere.
      const above = parent?.object ?? this.group;
      if (object.parent !== above) above.add(object);
      object.position.copy(rest.position.divideScalar(this.#unit));
      object.quaternion.copy(rest.quaternion);
      object.scale.copy(rest.scale);
      object.matrixAutoUpdate = true;
    }
    const objects = bones.map(({ object }) => object);
    this.#rotations = new Channel(
      objects.map(({ quaternion }) => quaternion),
      4,
    );
    this.#translations = new Channel(
      objects.map(({ position }) => position),
      3,
    );
    this.#scales = new Channel(
      objects.map(({ scale }) => scale),
      3,
    );
  }

  /** What the last pose gave, and this one does not, goes back to rest. Nothing else is touched. */
  setPose({ bones, rotations, translations, scales, translatedBones, scaledBones }: Pose): void {
    this.#rotations.write(rotations, bones);
    this.#scales.write(scales, scaledBones?.length ? scaledBones : bones);
    const moved = this.#translations.write(
      translations,
      translatedBones?.length ? translatedBones : bones,
    );
    for (const bone of moved) this.bones[bone]?.object.position.divideScalar(this.#unit);
  }

  /**
   * The session's root, once `result` is posed. A frame has a root only if the engine moved it, but
   * any root follows from where a top bone is in the world and in character space. Without that bone,
   * what the result says is laid over `last`.
   */
  rootOf({ root = {}, world = {} }: Result, last: Matrix4): Matrix4 {
    const [top] = this.parentsFirst;
    if (top && !root.scale && Object.hasOwn(world, top.name)) {
      const { position, quaternion, scale } = top.object;
      const local = new Matrix4().compose(
        position.clone().multiplyScalar(this.#unit),
        quaternion,
        scale,
      );
      if (local.determinant() !== 0) return matrixOf(world[top.name]).multiply(local.invert());
    }
    if (!root.translation && !root.rotation) return last;
    const { position, quaternion, scale } = placementOf();
    last.decompose(position, quaternion, scale);
    return matrixOf({
      translation: root.translation ?? position,
      rotation: root.rotation ?? quaternion,
      scale: root.scale ?? scale,
    });
  }
}
