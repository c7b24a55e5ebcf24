// The scene's ground. Its geometry is built once for each description, and then only moved.
import type { Ground, Ground_HeightField, Vec3 } from 'sinew/v1';
import {
  Box3,
  BufferGeometry,
  DoubleSide,
  Float32BufferAttribute,
  Group,
  Matrix4,
  Mesh,
  MeshLambertMaterial,
  Quaternion,
  Vector3,
} from 'three';
import { X, Y, Z, along, direction, matrix, vector } from '../model/geometry';
import type { World } from '../model/world';
import { makeFloor } from './viewport';

const SOLID = new MeshLambertMaterial({ color: 0x5d6b80, flatShading: true, side: DoubleSide });

interface Piece {
  mesh: Mesh;
  entity: string | undefined;
  origin: Vector3;
  /** Only a plane has one. */
  normal?: Vector3;
}

function solid(vertices: number[], triangles: number[]): Mesh {
  const geometry = new BufferGeometry()
    .setAttribute('position', new Float32BufferAttribute(vertices, 3))
    .setIndex(triangles);
  geometry.computeVertexNormals();
  return Object.assign(new Mesh(geometry, SOLID), { receiveShadow: true });
}

function solidOfField(
  { heights = [], columns = 2, ...field }: Ground_HeightField,
  up: Vector3,
): Mesh {
  const step = (given: Vec3 | undefined, usual: Vector3): Vector3 =>
    given ? vector(given) : Math.abs(up.dot(usual)) > 0.9 ? Y : usual;
  const [across, down] = [step(field.columnStep, X), step(field.rowStep, Z)];
  const vertices = heights.flatMap((height, i) =>
    along(up.clone().multiplyScalar(height), across, i % columns)
      .addScaledVector(down, Math.floor(i / columns))
      .toArray(),
  );
  const triangles = heights.flatMap((_, first) => {
    const last = first + columns + 1;
    const startsCell = last < heights.length && last % columns > 0;
    return startsCell ? [first, last, first + 1, first, last - 1, last] : [];
  });
  return solid(vertices, triangles);
}

export class Terrain {
  readonly group = new Group();
  private readonly grid = makeFloor();
  private ground: Ground | undefined;
  private pieces: Piece[] = [];

  /** Planes are endless, so they are drawn around `centre`, in squares of side `square`. */
  draw(world: World, centre: Vector3, square: number): void {
    if (world.ground !== this.ground) this.build(world);
    this.group.clear();
    for (const { mesh, entity, origin, normal } of this.pieces) {
      const carrier = entity ? world.entities.get(entity) : {};
      if (!carrier) continue;
      const frame = matrix(carrier)
        .premultiply(world.worldToView)
        .multiply(new Matrix4().makeTranslation(origin));
      if (normal) {
        frame.multiply(
          new Matrix4().compose(
            centre.clone().applyMatrix4(frame.clone().invert()).projectOnPlane(normal),
            new Quaternion().setFromUnitVectors(Y, normal),
            new Vector3().setScalar(square),
          ),
        );
      }
      mesh.matrixAutoUpdate = false;
      mesh.matrix.copy(frame);
      this.group.add(mesh);
    }
    this.group.updateMatrixWorld(true);
  }

  /** Of each piece that is drawn, and is not a plane. */
  get bounds(): Box3[] {
    return this.pieces
      .filter(({ mesh, normal }) => mesh.parent && !normal)
      .map(({ mesh }) => new Box3().setFromObject(mesh));
  }

  private build({ ground, up }: World): void {
    for (const { mesh, normal } of this.pieces) if (!normal) mesh.geometry.dispose();
    this.ground = ground;
    const { planes = [], meshes = [], heightFields = [] } = ground ?? {};
    this.pieces = [
      ...planes.map(({ entity, point, normal }) => ({
        mesh: this.grid.clone(),
        entity,
        origin: vector(point),
        normal: direction(normal, up),
      })),
      ...meshes.map(({ entity, origin, vertices = [], triangles = [] }) => ({
        mesh: solid(vertices, triangles),
        entity,
        origin: vector(origin),
      })),
      ...heightFields.map((field) => ({
        mesh: solidOfField(field, up),
        entity: field.entity,
        origin: vector(field.origin),
      })),
    ];
  }
}
