// One session, as ordinary objects in the scene graph.
import { Group, type Matrix4, type Object3D, SkinnedMesh } from 'three';

import { readColumn } from '../columns.js';
import { invalid, quoted } from '../errors.js';
import { Binding } from './binding.js';
import type { Model } from './bone_names.js';
import {
  type Frame,
  type Pose,
  type Result,
  type Rig,
  type Transform,
  matrixOf,
  resultsIn,
} from './results.js';

/**
 * Its own transform is the session's root. It has a copy of the model's objects, and shares the
 * model's geometry and materials.
 */
export class Character extends Group {
  session: bigint;
  readonly #binding: Binding;
  readonly #roles: ReadonlyMap<string, string>;

  constructor(model: Model, rig: Rig, session: bigint | number) {
    super();
    this.session = BigInt(session);
    this.#binding = new Binding(model, rig);
    this.#roles = new Map(Object.entries(rig.roles ?? {}));
    this.add(this.#binding.group);
    // three.js would cull a skin by its bounds in the first pose that it drew.
    this.traverse((object) => (object.frustumCulled &&= !(object instanceof SkinnedMesh)));
  }

  /** The object of a bone, by the rig's name for it or by its role. */
  bone(name: string): Object3D {
    const named = (wanted?: string): Object3D | undefined =>
      this.#binding.bones.find((bone) => bone.name === wanted)?.object;
    const object = named(name) ?? named(this.#roles.get(name));
    if (!object) throw invalid(`unknown-bone: the rig has no bone or role ${quoted(name)}`);
    return object;
  }

  /** Takes its pose and root from `frame`. False if that has no result for it, so it stays as it is. */
  update(frame: Frame): boolean {
    const result = this.#resultIn(frame);
    if (!result) return false;
    this.#binding.setPose(result.pose ?? {});
    this.updateMatrix();
    this.#setRoot(this.#binding.rootOf(result, this.matrix));
    return true;
  }

  /** For a pose that comes in no frame. */
  setPose(pose: Pose, root?: Transform): void {
    this.#binding.setPose(pose);
    if (root) this.#setRoot(matrixOf(root));
  }

  /** Frees its skeletons' textures, and leaves the scene graph. */
  override dispose(): void {
    super.dispose?.(); // Older releases have none.
    this.removeFromParent().traverse((object) => {
      if (object instanceof SkinnedMesh) object.skeleton.dispose();
    });
  }

  #setRoot(root: Matrix4): void {
    if (root !== this.matrix) root.decompose(this.position, this.quaternion, this.scale);
  }

  #resultIn({ sessions = [], blocks = [] }: Frame): Result | undefined {
    for (const block of blocks) {
      const row = readColumn(BigUint64Array, block.ids).indexOf(this.session);
      if (row >= 0) return [...resultsIn(block, this.#binding.topName, row, row + 1)][0];
    }
    return sessions.find(({ id }) => id === this.session);
  }
}
