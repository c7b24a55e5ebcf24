// One moment of a scene, in view space: +Y is up, and the characters are near the origin.
import type {
  LevelOfDetail_Band,
  Ground,
  Ray,
  RayResult,
  Rig,
  Scene,
  SessionResult,
  SessionUpdate,
  Target,
  Transform,
  Vec3,
  Violation,
  WatchResponse,
} from 'sinew/v1';
import { Matrix4, Quaternion, Vector3 } from 'three';
import type { ResultBlock } from '../api/blocks';
import { Y, direction, matrix, originOf, vector } from './geometry';
import { type Node, Skeleton } from './skeleton';

export class Character {
  readonly skeleton: Skeleton;
  /** By node index: the engine's pose. */
  readonly frames: Matrix4[];
  readonly size: number;

  constructor(
    readonly id: string,
    readonly rigName: string,
    readonly rig: Rig,
    readonly root: Matrix4,
    readonly inputs: SessionUpdate,
    readonly result: SessionResult,
    readonly violations: Violation[],
  ) {
    this.skeleton = Skeleton.of(rig);
    this.frames = this.skeleton.place(root, result.pose, inputs.sockets);
    this.size = this.skeleton.size * root.getMaxScaleOnAxis();
  }

  /** The pose that it was given. While clips play, only the engine knows that. */
  get inputFrames(): Matrix4[] | undefined {
    const { pose, sockets } = this.inputs;
    return this.result.playing ? undefined : this.skeleton.place(this.root, pose, sockets);
  }

  frameOf(node: Node | undefined): Matrix4 {
    return (node && this.frames[node.index]) ?? this.root;
  }

  positionOf(node: Node | undefined): Vector3 {
    return originOf(this.frameOf(node));
  }

  get forward(): Vector3 {
    return this.skeleton.forward.clone().transformDirection(this.root);
  }

  get aimerOrigin(): Vector3 {
    const head =
      this.skeleton.find(this.rig.roles?.head) ??
      this.skeleton.nodes.find((node) => /(^|:)head$/i.test(node.name));
    return this.positionOf(this.skeleton.find(this.rig.aimer?.origin) ?? head);
  }
}

/** The sessions of a crowd that share a rig. */
export interface CrowdGroup extends ResultBlock {
  description: Rig;
}

/** Floats lose millimetres a few kilometres out, so the view's origin follows in steps of this. */
const ORIGIN_STEP = 4096;

export class World {
  readonly characters: Character[] = [];
  /** The rest of a crowd. */
  readonly crowdGroups: CrowdGroup[];
  /** Of the levels of detail from 1 on. */
  readonly bands: LevelOfDetail_Band[];
  readonly shots: { ray: Ray; result: RayResult }[];
  readonly entities: Map<string, Transform>;
  readonly vectors: Map<string, Vec3>;
  readonly worldToView: Matrix4;
  /** In world space. */
  readonly up: Vector3;
  readonly ground: Ground | undefined;

  constructor(
    { inputs = {}, frame = {} }: WatchResponse,
    rigs: ReadonlyMap<string, Rig>,
    { up, ground, levelOfDetail }: Scene,
    crowd: ResultBlock[] = [],
  ) {
    this.bands = levelOfDetail?.bands ?? [];
    this.shots = (inputs.rays ?? []).map((ray, i) => ({ ray, result: frame.rays?.[i] ?? {} }));
    this.up = direction(up, Y);
    this.ground = ground;
    this.entities = new Map(Object.entries(inputs.entities ?? {}));
    this.vectors = new Map(Object.entries(inputs.vectors ?? {}));
    const origin = vector(inputs.updates?.[0]?.root?.translation)
      .divideScalar(ORIGIN_STEP)
      .round()
      .multiplyScalar(-ORIGIN_STEP);
    this.worldToView = new Matrix4()
      .makeRotationFromQuaternion(new Quaternion().setFromUnitVectors(this.up, Y))
      .multiply(new Matrix4().makeTranslation(origin));

    const updates = new Map(inputs.updates?.map((update) => [update.id, update]));
    const results = new Map(frame.sessions?.map((result) => [result.id, result]));
    for (const { id = '', rig: name = '' } of inputs.spawn ?? []) {
      const rig = rigs.get(name);
      const update = updates.get(id) ?? {};
      const result = results.get(id) ?? {};
      const root = matrix(result.root ?? update.root).premultiply(this.worldToView);
      const violations = frame.violations?.filter(({ session }) => session === id) ?? [];
      if (rig) this.characters.push(new Character(id, name, rig, root, update, result, violations));
    }
    this.crowdGroups = crowd.map((block) => ({ ...block, description: rigs.get(block.rig) ?? {} }));
  }

  get drawnCount(): number {
    return this.crowdGroups.reduce(
      (sum, { levels }) => sum + levels.length,
      this.characters.length,
    );
  }

  toView(point: Vec3 | undefined): Vector3 {
    return vector(point).applyMatrix4(this.worldToView);
  }

  find(id: string | undefined): Character | undefined {
    return this.characters.find((character) => character.id === id);
  }

  /** The frame that a target's position is measured in, if that exists. */
  frameOf(target: Target, owner: Character): Matrix4 | undefined {
    if (target.entity) {
      const entity = this.entities.get(target.entity);
      return entity && matrix(entity).premultiply(this.worldToView);
    }
    if (target.session) {
      const other = this.find(target.session);
      return other?.frameOf(other.skeleton.find(target.socket));
    }
    return target.space === 'CHARACTER' ? owner.root : this.worldToView;
  }

  positionOf(target: Target | undefined, owner: Character): Vector3 | undefined {
    const frame = target && this.frameOf(target, owner);
    return frame && vector(target.position).applyMatrix4(frame);
  }

  /** A point that the character's aimer aims at. */
  aimOf(owner: Character): Vector3 | undefined {
    const { direction: way, target, space } = owner.inputs.aimer ?? {};
    if (!way || target) return this.positionOf(target, owner);
    const frame = space === 'CHARACTER' ? owner.root : this.worldToView;
    return vector(way).transformDirection(frame).multiplyScalar(owner.size).add(owner.aimerOrigin);
  }
}
