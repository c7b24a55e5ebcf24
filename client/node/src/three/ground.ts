// What the scene graph draws, as ground for feet to stand on.
import { Box3, InstancedMesh, Matrix4, Mesh, type Object3D, SkinnedMesh, Vector3 } from 'three';

import { invalid } from '../errors.js';

/** The fields of a v1.Ground. */
interface Ground {
  meshes: { name: string; origin: Vector3; vertices: number[]; triangles: number[] }[];
}

/** Where `mesh` is drawn, in the world. */
function placesOf(mesh: Mesh): Matrix4[] {
  if (!(mesh instanceof InstancedMesh)) return [mesh.matrixWorld];
  return Array.from({ length: mesh.count }, (_, i) =>
    new Matrix4().fromArray(mesh.instanceMatrix.array, 16 * i).premultiply(mesh.matrixWorld),
  );
}

/**
 * The triangles of `level` and all below it, where they now are in the world, as one piece of ground.
 * Skinned meshes are left out. A piece with a `name` can be replaced or removed.
 */
export function groundOf(level: Object3D, name = ''): Ground {
  const points: Vector3[] = [];
  const triangles: number[] = [];
  level.updateWorldMatrix(true, true);
  level.traverse((object) => {
    if (!(object instanceof Mesh) || object instanceof SkinnedMesh) return;
    const mesh = object as Mesh;
    const { index, attributes } = mesh.geometry;
    const { position } = attributes;
    if (!position) return;
    const corners = index?.count ?? position.count;
    for (const place of placesOf(mesh)) {
      for (let i = 0; i < corners - (corners % 3); ++i)
        triangles.push(points.length + (index?.getX(i) ?? i));
      for (let i = 0; i < position.count; ++i) {
        points.push(new Vector3().fromBufferAttribute(position, i).applyMatrix4(place));
      }
    }
  });
  if (triangles.length === 0) throw invalid('missing: level: it has no triangles; give meshes');

  const origin = new Box3().setFromPoints(points).getCenter(new Vector3());
  const vertices = points.flatMap((point) => point.sub(origin).toArray());
  return { meshes: [{ name, origin, vertices, triangles }] };
}
