// A crowd, in one draw call for each rig: instances of a coarse figure, posed from a texture.
import {
  BufferGeometry,
  Color,
  CylinderGeometry,
  DataTexture,
  Float32BufferAttribute,
  FloatType,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Matrix4,
  MeshLambertMaterial,
  RGBAFormat,
  SphereGeometry,
  Vector3,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { originOf } from '../model/geometry';
import type { Node, Skeleton } from '../model/skeleton';
import type { CrowdGroup } from '../model/crowd_group';
import { figureOf } from './figure';
import { TAPER, rodFrame } from './solids';

const LEVELS = ['#6ee7a0', '#ffd866', '#ff8f5a', '#b48cff', '#5ab8ff'].map((hex) => new Color(hex));
const PLAIN = new Color(0xa9b4c4);

export const colourOfLevel = (level: number): Color => LEVELS[level % LEVELS.length] ?? PLAIN;

const ROD = new CylinderGeometry(TAPER, 1, 1, 4, 1, true).translate(0, 0.5, 0);
const BALL = new SphereGeometry(1.1, 5, 3);
const DARK = 0.35;

const POSE_VERTEX = `
  ivec2 texel = ivec2(4 * int(bone), gl_InstanceID);
  mat4 frame;
  for (int i = 0; i < 4; ++i) frame[i] = texelFetch(frames, texel + ivec2(i, 0), 0);
  vec3 transformed = (frame * vec4(position, 1.0)).xyz;`;

/** Each vertex is in the space of its `bone`. */
function coarseFigure(skeleton: Skeleton): BufferGeometry {
  const piece = (shape: BufferGeometry, frame: Matrix4, bone: Node, shade = 1): BufferGeometry => {
    const geometry = shape.clone().applyMatrix4(frame);
    const each = (size: number, value: number): Float32BufferAttribute =>
      new Float32BufferAttribute(
        new Float32Array(size * shape.getAttribute('position').count).fill(value),
        size,
      );
    return geometry.setAttribute('bone', each(1, bone.index)).setAttribute('color', each(3, shade));
  };
  const { radii, parts } = figureOf(skeleton);
  const pieces = [
    ...skeleton.nodes.flatMap(({ parent, isSocket, restLocal, index }) => {
      if (!parent || isSocket) return [];
      const radius = (1.2 * (radii[index] ?? 0)) / parent.restFrame.getMaxScaleOnAxis();
      const frame = rodFrame(new Vector3(), originOf(restLocal), radius);
      return frame ? [piece(ROD, frame, parent)] : [];
    }),
    ...parts.map(({ node, shape, dark }) => piece(BALL, shape, node, dark ? DARK : 1)),
  ];
  return pieces.length > 0 ? mergeGeometries(pieces) : new BufferGeometry();
}

class Instances {
  readonly mesh: InstancedMesh<BufferGeometry, MeshLambertMaterial>;
  private readonly frames: DataTexture;
  private readonly colours: InstancedBufferAttribute;

  constructor({ skeleton, boneCount, levels, frames }: CrowdGroup) {
    this.frames = new DataTexture(frames, 4 * boneCount, levels.length, RGBAFormat, FloatType);
    const material = new MeshLambertMaterial({ flatShading: true, vertexColors: true });
    material.onBeforeCompile = (shader) => {
      shader.uniforms.frames = { value: this.frames };
      shader.vertexShader = `uniform highp sampler2D frames;
        attribute float bone;
        ${shader.vertexShader.replace('#include <begin_vertex>', POSE_VERTEX)}`;
    };
    this.colours = new InstancedBufferAttribute(new Float32Array(3 * levels.length), 3);
    this.mesh = new InstancedMesh(coarseFigure(skeleton), material, levels.length);
    this.mesh.instanceColor = this.colours;
    this.mesh.frustumCulled = false;
  }

  pose({ frames, levels }: CrowdGroup, byLevel: boolean): void {
    this.frames.image.data = frames;
    levels.forEach((level, i) => this.mesh.setColorAt(i, byLevel ? colourOfLevel(level) : PLAIN));
    this.frames.needsUpdate = this.colours.needsUpdate = true;
  }

  dispose(): void {
    for (const part of [this.frames, this.mesh.geometry, this.mesh.material]) part.dispose();
    this.mesh.removeFromParent().dispose();
  }
}

export class Crowd {
  readonly group = new Group();
  private drawn = new Map<Skeleton, Instances>();

  draw(crowdGroups: CrowdGroup[], byLevel: boolean): void {
    const before = this.drawn;
    this.drawn = new Map();
    for (const crowdGroup of crowdGroups) {
      let instances = before.get(crowdGroup.skeleton);
      if (instances?.mesh.count === crowdGroup.levels.length) before.delete(crowdGroup.skeleton);
      else this.group.add((instances = new Instances(crowdGroup)).mesh);
      instances.pose(crowdGroup, byLevel);
      this.drawn.set(crowdGroup.skeleton, instances);
    }
    for (const unused of before.values()) unused.dispose();
  }
}
