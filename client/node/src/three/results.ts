// What the adapter reads of the messages. These are shapes, not the generated types, so that a pose
// can also come from JSON or from a game's own packets.
import { Matrix4, Quaternion, Vector3 } from 'three';

import { readColumn } from '../columns.js';
import { type RotationFormat, unpackRotations } from '../rotations.js';

type Parts<Name extends string> = Readonly<Partial<Record<Name, number>>>;

export interface Transform {
  readonly translation?: Parts<'x' | 'y' | 'z'>;
  readonly rotation?: Parts<'x' | 'y' | 'z' | 'w'>;
  readonly scale?: Parts<'x' | 'y' | 'z'>;
}

/** As v1.Pose. */
export interface Pose {
  readonly bones?: ArrayLike<number>;
  readonly rotations?: ArrayLike<number>;
  readonly translations?: ArrayLike<number>;
  readonly scales?: ArrayLike<number>;
  readonly translatedBones?: ArrayLike<number>;
  readonly scaledBones?: ArrayLike<number>;
}

export interface Rig {
  readonly bones?: readonly { name?: string; parent?: string; rest?: Transform }[];
  readonly roles?: Readonly<Record<string, string>>;
  readonly skins?: readonly { bones?: readonly string[] }[];
}

export interface Result {
  readonly id: bigint;
  readonly pose?: Pose;
  readonly world?: Readonly<Record<string, Transform>>;
  readonly root?: Transform;
}

type ColumnName =
  | 'rotations'
  | 'translations'
  | 'scales'
  | `world${'Positions' | 'Rotations' | 'Scales'}`
  | `root${'Positions' | 'Rotations'}`;

export interface Block
  extends
    Partial<Record<ColumnName, Uint8Array>>,
    Pick<Pose, 'bones' | 'translatedBones' | 'scaledBones'> {
  readonly rig: string;
  readonly ids: Uint8Array;
  readonly rotationFormat: RotationFormat;
  readonly world: readonly string[];
}

export interface Frame {
  readonly sessions?: readonly Result[];
  readonly blocks?: readonly Block[];
}

/** The parts of a transform, as an Object3D has them. */
export interface Placement {
  readonly position: Vector3;
  readonly quaternion: Quaternion;
  readonly scale: Vector3;
}

const ONE = { x: 1, y: 1, z: 1 };

export function placementOf({
  translation: t = {},
  rotation: r = {},
  scale: s = ONE,
}: Transform = {}): Placement {
  return {
    position: new Vector3(t.x ?? 0, t.y ?? 0, t.z ?? 0),
    // All zeros become the identity, as in the engine.
    quaternion: new Quaternion(r.x ?? 0, r.y ?? 0, r.z ?? 0, r.w ?? 0).normalize(),
    scale: new Vector3(s.x ?? 0, s.y ?? 0, s.z ?? 0),
  };
}

export function matrixOf(transform: Transform | undefined): Matrix4 {
  const { position, quaternion, scale } = placementOf(transform);
  return new Matrix4().compose(position, quaternion, scale);
}

function vectorIn(numbers: ArrayLike<number>, index: number): Vector3 | undefined {
  return numbers.length > 0 ? new Vector3().fromArray(numbers, 3 * index) : undefined;
}

function rotationIn(numbers: Float32Array, index: number): Quaternion | undefined {
  return numbers.length > 0 ? new Quaternion().fromArray(numbers, 4 * index) : undefined;
}

const NO_BYTES = new Uint8Array();

/**
 * Rows `first` up to `end` of a block, as the readable form would have them, but with only the bone
 * `top` in `world`.
 */
export function* resultsIn(block: Block, top: string, first = 0, end?: number): Generator<Result> {
  const count = block.ids.length / BigUint64Array.BYTES_PER_ELEMENT;
  const bytes = (column: Uint8Array = NO_BYTES): Uint8Array =>
    column.subarray((first * column.length) / count, ((end ?? count) * column.length) / count);
  const floats = (column?: Uint8Array): Float32Array => readColumn(Float32Array, bytes(column));
  const doubles = (column?: Uint8Array): Float64Array => readColumn(Float64Array, bytes(column));

  const { bones, translatedBones, scaledBones, world } = block;
  const ids = readColumn(BigUint64Array, bytes(block.ids));
  const rotations = unpackRotations(bytes(block.rotations), block.rotationFormat);
  const [translations, scales] = [floats(block.translations), floats(block.scales)];
  const [rootPositions, rootRotations] = [
    doubles(block.rootPositions),
    floats(block.rootRotations),
  ];
  const worldPositions = doubles(block.worldPositions);
  const [worldRotations, worldScales] = [floats(block.worldRotations), floats(block.worldScales)];
  const topIndex = worldPositions.length > 0 ? world.indexOf(top) : -1;

  for (const [row, id] of ids.entries()) {
    const own = (numbers: Float32Array): Float32Array =>
      numbers.subarray(
        (row * numbers.length) / ids.length,
        ((row + 1) * numbers.length) / ids.length,
      );
    const inWorld = (index: number): Transform => ({
      translation: vectorIn(worldPositions, index),
      rotation: rotationIn(worldRotations, index),
      scale: vectorIn(worldScales, index),
    });
    yield {
      id,
      pose: {
        bones,
        translatedBones,
        scaledBones,
        rotations: own(rotations),
        translations: own(translations),
        scales: own(scales),
      },
      world: topIndex < 0 ? {} : { [top]: inWorld(row * world.length + topIndex) },
      root: { translation: vectorIn(rootPositions, row), rotation: rotationIn(rootRotations, row) },
    };
  }
}
