// The sessions of one rig, drawn by instancing.
import {
  Color,
  type ColorRepresentation,
  DataTexture,
  DynamicDrawUsage,
  FloatType,
  Group,
  InstancedBufferAttribute,
  Matrix4,
  RGBAFormat,
  Vector3,
} from 'three';

import { Binding } from './binding.js';
import type { Model } from './bone_names.js';
import { InstancedSkins, TEXTURE_WIDTH } from './instanced_skins.js';
import { type Frame, type Pose, type Rig, type Transform, matrixOf, resultsIn } from './results.js';

/** Floats lose millimetres a few kilometres out, so roots are measured from a multiple of this. */
const ORIGIN_STEP = 1024;
const FIRST_CAPACITY = 64;

interface Member {
  readonly id: bigint;
  instance: number;
  root: Matrix4;
}

function resized(attribute: InstancedBufferAttribute, count: number): InstancedBufferAttribute {
  const numbers = new Float32Array(count * attribute.itemSize);
  numbers.set(attribute.array);
  return new InstancedBufferAttribute(numbers, attribute.itemSize).setUsage(DynamicDrawUsage);
}

/** It takes one draw call for each of the model's meshes, however many sessions it has. */
export class Crowd extends Group {
  readonly rigName: string;
  /** Is posed as each session in turn, and is not drawn. */
  readonly #binding: Binding;
  readonly #skins: InstancedSkins;
  readonly #origin = new Group();
  readonly #byId = new Map<bigint, Member>();
  readonly #byInstance: Member[] = [];
  #roots = new InstancedBufferAttribute(new Float32Array(), 16);
  #colors = new InstancedBufferAttribute(new Float32Array(), 3);
  #palettes = new Float32Array();
  readonly #scratch = new Matrix4();

  /** `rigName` is the rig's in the scene. */
  constructor(model: Model, rig: Rig, rigName: string) {
    super();
    this.rigName = rigName;
    this.#binding = new Binding(model, rig);
    // three.js would work out Euler angles for every rotation, which nothing here reads.
    for (const { object } of this.#binding.bones) {
      (object.quaternion as { _onChange?: (listener: () => void) => void })._onChange?.(
        () => undefined,
      );
    }
    this.#skins = new InstancedSkins(this.#binding);
    for (const mesh of this.#skins.meshes) this.#origin.add(mesh);
    this.add(this.#origin);
    this.#reserve(FIRST_CAPACITY);
  }

  /** The sessions that it draws, in the order of its meshes' instances. */
  get sessions(): bigint[] {
    return this.#byInstance.map(({ id }) => id);
  }

  /** Takes in every row of its rig's blocks. A session that has none stays as it is. */
  update({ blocks = [] }: Frame): void {
    for (const block of blocks) {
      if (block.rig !== this.rigName) continue;
      for (const result of resultsIn(block, this.#binding.topName)) {
        this.#binding.setPose(result.pose ?? {});
        const member = this.#memberOf(result.id);
        this.#write(member, this.#binding.rootOf(result, member.root));
      }
    }
  }

  /** For a pose that comes in no block. A session that is new to it is added. */
  setPose(id: bigint | number, pose: Pose, root?: Transform): void {
    this.#binding.setPose(pose);
    const member = this.#memberOf(BigInt(id));
    this.#write(member, root ? matrixOf(root) : member.root);
  }

  /** Tints a session that it has. */
  setColor(id: bigint | number, color: ColorRepresentation): void {
    const member = this.#byId.get(BigInt(id));
    if (!member) return;
    new Color(color).toArray(this.#colors.array, 3 * member.instance);
    this.#colors.needsUpdate = true;
  }

  /** A frame does not say that a session has ended, so the game must. */
  despawn(id: bigint | number): void {
    const gone = this.#byId.get(BigInt(id));
    const last = gone && this.#byInstance.pop();
    if (!gone || !last) return;
    this.#byId.delete(gone.id);
    const [from, to] = [last.instance, gone.instance];
    if (last !== gone) this.#byInstance[(last.instance = to)] = last;
    const length = 16 * this.#skins.palette.length;
    this.#palettes.copyWithin(to * length, from * length, (from + 1) * length);
    this.#roots.copyAt(to, this.#roots, from);
    this.#colors.copyAt(to, this.#colors, from).needsUpdate = true;
    this.#show();
  }

  /** Frees what it has on the GPU, and leaves the scene graph. */
  override dispose(): void {
    super.dispose?.(); // Older releases have none.
    this.removeFromParent();
    this.#skins.dispose();
    this.#skins.texture.value?.dispose();
  }

  #memberOf(id: bigint): Member {
    const known = this.#byId.get(id);
    if (known) return known;
    const member = { id, instance: this.#byInstance.length, root: new Matrix4() };
    if (member.instance === this.#roots.count) this.#reserve(2 * member.instance);
    this.#byId.set(id, member);
    this.#byInstance.push(member);
    this.setColor(id, 0xffffff);
    return member;
  }

  #reserve(capacity: number): void {
    const rows = Math.ceil((4 * this.#skins.palette.length * capacity) / TEXTURE_WIDTH);
    const palettes = new Float32Array(4 * TEXTURE_WIDTH * rows);
    palettes.set(this.#palettes);
    this.#palettes = palettes;
    this.#skins.texture.value?.dispose();
    this.#skins.texture.value = new DataTexture(
      palettes,
      TEXTURE_WIDTH,
      rows,
      RGBAFormat,
      FloatType,
    );
    this.#roots = resized(this.#roots, capacity);
    this.#colors = resized(this.#colors, capacity);
    for (const mesh of this.#skins.meshes) {
      mesh.dispose();
      mesh.instanceMatrix = this.#roots;
      mesh.instanceColor = this.#colors;
    }
  }

  /** Gives `member` the pose that the binding stands in. */
  #write(member: Member, root: Matrix4): void {
    member.root = root;
    if (member.instance === 0) this.#followOrigin(root);
    this.#writeRoot(member);

    const { group, bones, parentsFirst } = this.#binding;
    for (const { object, parent } of parentsFirst) {
      const local = this.#scratch.compose(object.position, object.quaternion, object.scale);
      object.matrixWorld.multiplyMatrices((parent?.object ?? group).matrixWorld, local);
    }
    let at = 16 * this.#skins.palette.length * member.instance;
    for (const { bone, offset } of this.#skins.palette) {
      const { matrixWorld } = (bone === undefined ? undefined : bones[bone]?.object) ?? group;
      this.#scratch.multiplyMatrices(matrixWorld, offset).toArray(this.#palettes, at);
      at += 16;
    }
    this.#show();
  }

  #followOrigin(root: Matrix4): void {
    const position = new Vector3().setFromMatrixPosition(root);
    if (position.distanceTo(this.#origin.position) < ORIGIN_STEP) return;
    this.#origin.position.copy(
      position.divideScalar(ORIGIN_STEP).round().multiplyScalar(ORIGIN_STEP),
    );
    for (const member of this.#byInstance) this.#writeRoot(member);
  }

  #writeRoot({ root, instance }: Member): void {
    const { x, y, z } = this.#origin.position;
    this.#scratch
      .makeTranslation(-x, -y, -z)
      .multiply(root)
      .toArray(this.#roots.array, 16 * instance);
  }

  #show(): void {
    for (const mesh of this.#skins.meshes) mesh.count = this.#byInstance.length;
    this.#roots.needsUpdate = true;
    if (this.#skins.texture.value) this.#skins.texture.value.needsUpdate = true;
  }
}
