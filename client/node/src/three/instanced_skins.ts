// A model's meshes, made over so that each instance can have a pose of its own.
//
// This is matrix palette skinning with the palette in a texture, as in "Animated Crowd Rendering"
// (GPU Gems 3). An instance's palette lies at its index times the palette's length. A mesh with no
// skin, such as a sword in a hand, is given one entry with all the weight.
import {
  type BufferGeometry,
  Float32BufferAttribute,
  type IUniform,
  InstancedMesh,
  type Material,
  Matrix4,
  Mesh,
  MeshDepthMaterial,
  MeshDistanceMaterial,
  type Object3D,
  RGBADepthPacking,
  SkinnedMesh,
  type Texture,
  Uint16BufferAttribute,
} from 'three';

import type { Binding } from './binding.js';

/** Four texels hold a matrix. Every WebGL 2 allows this width. */
export const TEXTURE_WIDTH = 2048;

const START_OF_MAIN = `
  uniform highp sampler2D palettes;
  uniform int paletteLength;
  attribute vec4 paletteIndex;
  attribute vec4 paletteWeight;

  mat4 paletteMatrix(float entry) {
    int texel = 4 * (gl_InstanceID * paletteLength + int(entry));
    ivec2 at = ivec2(texel % ${TEXTURE_WIDTH}, texel / ${TEXTURE_WIDTH});
    mat4 matrix;
    for (int i = 0; i < 4; ++i) matrix[i] = texelFetch(palettes, at + ivec2(i, 0), 0);
    return matrix;
  }

  void main() {
    mat4 posed = paletteWeight.x * paletteMatrix(paletteIndex.x);
    for (int i = 1; i < 4; ++i) {
      if (paletteWeight[i] != 0.0) posed += paletteWeight[i] * paletteMatrix(paletteIndex[i]);
    }`;

const POSE_NORMAL = `
  objectNormal = mat3(posed) * objectNormal;
  #ifdef USE_TANGENT
    objectTangent = mat3(posed) * objectTangent;
  #endif`;

const POSE_VERTEX = 'transformed = (posed * vec4(transformed, 1.0)).xyz;';

/** An entry's matrix is its bone's in character space, times `offset`. */
export interface PaletteEntry {
  /** In Rig.bones. Undefined for what no bone moves. */
  bone: number | undefined;
  offset: Matrix4;
}

/** So that a mirrored mesh still shows its outside. */
function reverseWinding(geometry: BufferGeometry): void {
  const count = geometry.index?.count ?? geometry.getAttribute('position').count;
  const reversed = (corner: number): number => corner + 2 - 2 * (corner % 3);
  geometry.setIndex(
    Array.from({ length: count }, (_, i) => geometry.index?.getX(reversed(i)) ?? reversed(i)),
  );
}

export class InstancedSkins {
  readonly meshes: InstancedMesh[] = [];
  /** Meshes that are bound alike share their entries. */
  readonly palette: PaletteEntry[] = [];
  readonly texture: IUniform<Texture | null> = { value: null };
  readonly #bones: ReadonlyMap<Object3D, number>;
  readonly #entries = new Map<string, number>();
  readonly #top: Object3D;

  constructor({ group, bones }: Binding) {
    this.#top = group;
    this.#bones = new Map(bones.map(({ object, index }) => [object, index]));
    group.updateMatrixWorld();
    group.traverseVisible((object) => {
      if (object instanceof Mesh) this.meshes.push(this.#instancesOf(object as Mesh));
    });
  }

  dispose(): void {
    for (const mesh of this.meshes) {
      const { geometry, material, customDepthMaterial, customDistanceMaterial } = mesh;
      const parts = [mesh, geometry, material, customDepthMaterial, customDistanceMaterial];
      for (const part of parts.flat()) part?.dispose();
    }
  }

  #instancesOf(source: Mesh): InstancedMesh {
    const { name, material, castShadow, receiveShadow, renderOrder } = source;
    const posed = (one: Material): Material => this.#posed(one.clone(), one);
    const mesh = new InstancedMesh(
      this.#geometryOf(source),
      Array.isArray(material) ? material.map(posed) : posed(material),
      0,
    );
    mesh.customDepthMaterial = posed(new MeshDepthMaterial({ depthPacking: RGBADepthPacking }));
    mesh.customDistanceMaterial = posed(new MeshDistanceMaterial());
    mesh.morphTargetInfluences = source.morphTargetInfluences?.slice();
    return Object.assign(mesh, {
      name,
      castShadow,
      receiveShadow,
      renderOrder,
      frustumCulled: false,
    });
  }

  #geometryOf(mesh: Mesh): BufferGeometry {
    const geometry = mesh.geometry.clone();
    const { count } = geometry.getAttribute('position');
    const indices = new Uint16BufferAttribute(4 * count, 4);
    const weights = new Float32BufferAttribute(4 * count, 4);
    const { skinIndex, skinWeight } = geometry.attributes;
    if (mesh instanceof SkinnedMesh && skinIndex && skinWeight) {
      const { bones, boneInverses } = mesh.skeleton;
      const entryOf = (joint: number): number =>
        this.#entry(
          bones[joint],
          mesh.bindMatrix.clone().premultiply(boneInverses[joint] ?? new Matrix4()),
        );
      const entries: number[] = [];
      for (let i = 0; i < 4 * count; ++i) {
        const joint = skinIndex.getComponent(i >> 2, i & 3);
        weights.array[i] = skinWeight.getComponent(i >> 2, i & 3);
        if (weights.array[i]) indices.array[i] = entries[joint] ??= entryOf(joint);
      }
    } else {
      indices.array.fill(this.#entry(mesh, new Matrix4()));
      for (let i = 0; i < count; ++i) weights.setX(i, 1);
    }
    if (mesh.matrixWorld.determinant() < 0) reverseWinding(geometry);
    geometry.deleteAttribute('skinIndex').deleteAttribute('skinWeight');
    return geometry.setAttribute('paletteIndex', indices).setAttribute('paletteWeight', weights);
  }

  /** The entry for what lies at `offset` in the space of `object`. */
  #entry(object: Object3D | null | undefined, offset: Matrix4): number {
    if (object && object !== this.#top && !this.#bones.has(object)) {
      return this.#entry(object.parent, offset.premultiply(object.matrix));
    }
    const bone = object ? this.#bones.get(object) : undefined;
    const key = [bone, ...offset.elements].join();
    const entry = this.#entries.get(key) ?? this.palette.push({ bone, offset }) - 1;
    this.#entries.set(key, entry);
    return entry;
  }

  /** `material` is a clone of `source`, and so lacks any hooks that it has. */
  #posed(material: Material, source: Material): Material {
    material.customProgramCacheKey = () => `posed ${source.customProgramCacheKey()}`;
    material.onBeforeCompile = (shader, renderer) => {
      source.onBeforeCompile(shader, renderer);
      shader.uniforms.palettes = this.texture;
      shader.uniforms.paletteLength = { value: this.palette.length };
      shader.vertexShader = shader.vertexShader
        .replace(/void\s+main\(\)\s*{/, START_OF_MAIN)
        .replace('#include <skinnormal_vertex>', POSE_NORMAL)
        .replace('#include <skinning_vertex>', POSE_VERTEX);
    };
    return material;
  }
}
