// A crowd, in one draw call for each rig: instances of a coarse figure.
import { readColumn } from 'sinew-client/columns';
import { Crowd } from 'sinew-client/three/crowd';
import type { Rig } from 'sinew/v1';
import {
  Bone,
  Box3,
  type BufferGeometry,
  Color,
  CylinderGeometry,
  Float32BufferAttribute,
  Group,
  Matrix4,
  MeshLambertMaterial,
  type Object3D,
  Skeleton as Skin,
  SkinnedMesh,
  SphereGeometry,
  Vector3,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { originOf } from '../model/geometry';
import { type Node, Skeleton } from '../model/skeleton';
import type { World } from '../model/world';
import { figureOf } from './figure';
import { TAPER, rodFrame } from './solids';

const LEVELS = ['#6ee7a0', '#ffd866', '#ff8f5a', '#b48cff', '#5ab8ff'].map((hex) => new Color(hex));
const PLAIN = new Color(0xa9b4c4);

export const colourOfLevel = (level: number): Color => LEVELS[level % LEVELS.length] ?? PLAIN;

const ROD = new CylinderGeometry(TAPER, 1, 1, 4, 1, true).translate(0, 0.5, 0);
const BALL = new SphereGeometry(1.1, 5, 3);
const DARK = 0.35;

/** Each vertex is in the space of its one bone. */
function coarseFigure(skeleton: Skeleton): BufferGeometry | undefined {
  const piece = (shape: BufferGeometry, frame: Matrix4, bone: Node, shade = 1): BufferGeometry => {
    const geometry = shape.clone().applyMatrix4(frame);
    const { count } = shape.getAttribute('position');
    const each = (...value: number[]): Float32BufferAttribute =>
      new Float32BufferAttribute(new Array<number[]>(count).fill(value).flat(), value.length);
    return geometry
      .setAttribute('skinIndex', each(bone.index, 0, 0, 0))
      .setAttribute('skinWeight', each(1, 0, 0, 0))
      .setAttribute('color', each(shade, shade, shade));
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
  return pieces.length > 0 ? mergeGeometries(pieces) : undefined;
}

function coarseModel(rig: Rig): Object3D {
  const figure = coarseFigure(Skeleton.of(rig));
  if (!figure) return new Group();
  const bones = (rig.bones ?? []).map(({ name }) => Object.assign(new Bone(), { name }));
  const mesh = new SkinnedMesh(
    figure,
    new MeshLambertMaterial({ flatShading: true, vertexColors: true }),
  );
  mesh.bind(new Skin(bones), new Matrix4());
  return new Group().add(mesh, ...bones);
}

/** Around the crowd's top bones, in view space. */
export function boundsOfCrowd({ crowdGroups, worldToView }: World): Box3 {
  const bounds = new Box3();
  for (const { worldPositions } of crowdGroups)
    bounds.union(new Box3().setFromArray(readColumn(Float64Array, worldPositions)));
  return bounds.applyMatrix4(worldToView);
}

export class Crowds {
  readonly group = Object.assign(new Group(), { matrixAutoUpdate: false });
  private drawn = new Map<Rig, Crowd>();

  draw({ crowdGroups, worldToView, bands }: World): void {
    this.group.matrix.copy(worldToView);
    this.group.matrixWorldNeedsUpdate = true;
    const before = this.drawn;
    this.drawn = new Map();
    for (const block of crowdGroups) {
      const rig = block.description;
      const crowd = before.get(rig) ?? new Crowd(coarseModel(rig), rig, block.rig);
      before.delete(rig);
      this.drawn.set(rig, crowd);
      this.group.add(crowd);

      const ids = readColumn(BigUint64Array, block.ids);
      const present = new Set(ids);
      for (const id of crowd.sessions) if (!present.has(id)) crowd.despawn(id);
      crowd.update({ blocks: [block] });
      ids.forEach((id, row) =>
        crowd.setColor(id, bands.length > 0 ? colourOfLevel(block.levels[row] ?? 0) : PLAIN),
      );
    }
    for (const unused of before.values()) unused.dispose();
  }
}
