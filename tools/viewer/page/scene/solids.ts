// Balls and rods, refilled for every frame and drawn instanced: two draw calls for any crowd.
import {
  type BufferGeometry,
  type Color,
  CylinderGeometry,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  Matrix4,
  Quaternion,
  SphereGeometry,
  Vector3,
} from 'three';
import { Y } from '../model/geometry';

/** A rod's far end is this much of its near end. */
export const TAPER = 0.8;

const BALL = new SphereGeometry(1, 20, 14);
const ROD = new CylinderGeometry(TAPER, 1, 1, 16, 1, true).translate(0, 0.5, 0);

/** What stretches a unit rod along +Y between two points, if they differ. */
export function rodFrame(from: Vector3, to: Vector3, radius: number): Matrix4 | undefined {
  const span = to.clone().sub(from);
  const length = span.length();
  if (length === 0) return undefined;
  const turn = new Quaternion().setFromUnitVectors(Y, span.divideScalar(length));
  return new Matrix4().compose(from, turn, new Vector3(radius, length, radius));
}

class InstancePool {
  private mesh: InstancedMesh;

  constructor(
    private readonly group: Group,
    geometry: BufferGeometry,
    material: Material,
  ) {
    this.mesh = this.adopt(new InstancedMesh(geometry, material, 64), 0);
  }

  clear(): void {
    this.mesh.count = 0;
  }

  add(frame: Matrix4, colour: Color): void {
    if (this.mesh.count === this.mesh.instanceMatrix.count) this.grow();
    this.mesh.setMatrixAt(this.mesh.count, frame);
    this.mesh.setColorAt(this.mesh.count++, colour);
    this.mesh.instanceMatrix.needsUpdate = true;
    if (this.mesh.instanceColor) this.mesh.instanceColor.needsUpdate = true;
  }

  private grow(): void {
    const old = this.mesh;
    this.mesh = this.adopt(new InstancedMesh(old.geometry, old.material, 2 * old.count), old.count);
    this.mesh.instanceMatrix.set(old.instanceMatrix.array);
    this.mesh.instanceColor?.set(old.instanceColor?.array ?? []);
    old.removeFromParent().dispose();
  }

  private adopt(mesh: InstancedMesh, count: number): InstancedMesh {
    mesh.instanceColor = new InstancedBufferAttribute(new Float32Array(3 * mesh.count), 3);
    mesh.count = count;
    mesh.frustumCulled = false;
    mesh.castShadow = !(mesh.material as Material).transparent;
    this.group.add(mesh);
    return mesh;
  }
}

export class Solids {
  readonly group = new Group();
  private readonly balls: InstancePool;
  private readonly rods: InstancePool;

  constructor(material: Material) {
    this.balls = new InstancePool(this.group, BALL, material);
    this.rods = new InstancePool(this.group, ROD, material);
  }

  clear(): void {
    this.balls.clear();
    this.rods.clear();
  }

  /** The unit ball, as `frame` stretches it. */
  ellipsoid(frame: Matrix4, colour: Color): void {
    // An instance cannot be mirrored, and a ball is its own mirror image.
    this.balls.add(
      frame.determinant() < 0 ? frame.clone().scale(new Vector3(-1, 1, 1)) : frame,
      colour,
    );
  }

  ball(centre: Vector3, radius: number, colour: Color): void {
    this.balls.add(new Matrix4().makeScale(radius, radius, radius).setPosition(centre), colour);
  }

  rod(from: Vector3, to: Vector3, radius: number, colour: Color): void {
    const frame = rodFrame(from, to, radius);
    if (frame) this.rods.add(frame, colour);
  }
}
