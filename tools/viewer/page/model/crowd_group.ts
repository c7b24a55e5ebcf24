// The sessions of a crowd that share a rig. They are posed in bulk, with no object for any one.
import type { Rig } from 'sinew/v1';
import { Box3, Matrix4, Quaternion, Vector3 } from 'three';
import { type ResultBlock, unpackRotation } from '../api/blocks';
import { Skeleton } from './skeleton';

export class CrowdGroup {
  readonly skeleton: Skeleton;
  readonly boneCount: number;
  /** One for each session. */
  readonly levels: Uint32Array;
  /** In view space: a matrix for each bone of each session. */
  readonly frames: Float32Array;

  constructor(block: ResultBlock, rig: Rig, worldToView: Matrix4) {
    this.skeleton = Skeleton.of(rig);
    this.boneCount = rig.bones?.length ?? 0;
    this.levels = block.levels;
    this.frames = new Float32Array(16 * this.boneCount * this.levels.length);

    const bones = this.skeleton.nodes.filter(({ isSocket }) => !isSocket);
    const [position, rotation, scale] = [new Vector3(), new Quaternion(), new Vector3()];
    const [frame, above] = [new Matrix4(), new Matrix4()];
    for (let session = 0; session < this.levels.length; ++session) {
      const first = session * this.boneCount;
      for (const { index, name, parent } of bones) {
        if (parent) {
          position.fromArray(block.translations, 3 * (first + index));
          unpackRotation(block.rotations[first + index] ?? 0, rotation);
          scale.fromArray(block.scales, 3 * (first + index));
          above.fromArray(this.frames, 16 * (first + parent.index));
        } else {
          const row = session * block.world.length + block.world.indexOf(name);
          position.fromArray(block.worldPositions, 3 * row);
          rotation.fromArray(block.worldRotations, 4 * row);
          scale.fromArray(block.worldScales, 3 * row);
          above.copy(worldToView);
        }
        frame.compose(position, rotation, scale).premultiply(above);
        frame.toArray(this.frames, 16 * (first + index));
      }
    }
  }

  get bounds(): Box3 {
    const [bounds, point] = [new Box3(), new Vector3()];
    for (let at = 12; at < this.frames.length; at += 16)
      bounds.expandByPoint(point.fromArray(this.frames, at));
    return bounds;
  }
}
