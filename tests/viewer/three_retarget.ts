// Reads two rigs as a JSON list, and prints the first one's clip as three.js retargets it for the
// second. three.js is given all that its options take: which bones match, by their roles; the ratio
// of the hips' heights; and for each bone, the rotation between the two rest poses.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import {
  AnimationClip,
  Bone,
  Matrix4,
  Quaternion,
  QuaternionKeyframeTrack,
  Skeleton,
  SkinnedMesh,
  Vector3,
  VectorKeyframeTrack,
} from 'three';
import { retargetClip } from 'three/addons/utils/SkeletonUtils.js';

type Numbers = Partial<Record<'x' | 'y' | 'z' | 'w', number>>;

interface Keys {
  times: number[];
  values: number[];
}

interface Track {
  bone: string;
  rotation?: Keys;
  translation?: Keys;
}

interface Rig {
  bones: {
    name: string;
    parent?: string;
    rest?: { translation?: Numbers; rotation?: Numbers; scale?: Numbers };
  }[];
  roles: Record<string, string>;
  clips?: { name: string; seconds: number; tracks: Track[] }[];
}

/** Its bones are named by their indices, since a track's name cannot hold every bone's. */
class Model {
  readonly mesh = new SkinnedMesh();
  private readonly bones = new Map<string, Bone>();

  constructor(readonly rig: Rig) {
    rig.bones.forEach(({ name, rest: { translation: t, rotation: q, scale: s } = {} }, i) => {
      const bone = new Bone();
      bone.name = `bone${i}`;
      if (t) bone.position.set(t.x ?? 0, t.y ?? 0, t.z ?? 0);
      if (q) bone.quaternion.set(q.x ?? 0, q.y ?? 0, q.z ?? 0, q.w ?? 0);
      if (s) bone.scale.set(s.x ?? 0, s.y ?? 0, s.z ?? 0);
      this.bones.set(name, bone);
    });
    for (const { name, parent } of rig.bones) {
      (parent ? this.bone(parent) : this.mesh).add(this.bone(name));
    }
    this.mesh.updateMatrixWorld(true);
    this.mesh.bind(new Skeleton([...this.bones.values()]));
  }

  bone(name: string | undefined): Bone {
    return this.bones.get(name ?? '') ?? assert.fail(`no bone ${name}`);
  }

  hipsHeight(): number {
    return this.bone(this.rig.roles.hips).getWorldPosition(new Vector3()).y;
  }
}

function optionsFor(source: Model, target: Model) {
  const names: Record<string, string> = {};
  const localOffsets: Record<string, Matrix4> = {};
  for (const [role, name] of Object.entries(target.rig.roles)) {
    if (!(role in source.rig.roles)) continue;
    const [from, to] = [source.bone(source.rig.roles[role]), target.bone(name)];
    const offset = from.getWorldQuaternion(new Quaternion()).invert();
    offset.multiply(to.getWorldQuaternion(new Quaternion()));
    names[to.name] = from.name;
    localOffsets[to.name] = new Matrix4().makeRotationFromQuaternion(offset);
  }
  const hip = source.bone(source.rig.roles.hips).name;
  return { names, localOffsets, hip, scale: target.hipsHeight() / source.hipsHeight() };
}

const rigs = JSON.parse(readFileSync(0, 'utf8')) as [Rig, Rig];
const [source, target] = [new Model(rigs[0]), new Model(rigs[1])];
const { name, seconds, tracks } = source.rig.clips?.[0] ?? assert.fail('no clip');
const keyframes = tracks.flatMap(({ bone, rotation: q, translation: t }) => {
  const path = `.bones[${source.bone(bone).name}]`;
  return [
    ...(q ? [new QuaternionKeyframeTrack(`${path}.quaternion`, q.times, q.values)] : []),
    ...(t ? [new VectorKeyframeTrack(`${path}.position`, t.times, t.values)] : []),
  ];
});
const clip = new AnimationClip(name, seconds, keyframes);
const made = retargetClip(target.mesh, source.mesh, clip, optionsFor(source, target));

function madeKeys(bone: string, property: string): Keys | undefined {
  const path = `.bones[${target.bone(bone).name}].${property}`;
  const track = made.tracks.find((each) => each.name === path);
  return track && { times: [...track.times], values: [...track.values] };
}

const madeTracks = Object.values(target.rig.roles).map((bone) => ({
  bone,
  rotation: madeKeys(bone, 'quaternion'),
  translation: madeKeys(bone, 'position'),
}));
console.log(JSON.stringify({ name, seconds, tracks: madeTracks }));
