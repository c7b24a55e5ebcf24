// A character to look at. The mannequin has no mesh, so its hitboxes are drawn: what you see is what
// you can hit.
import type { v1 } from 'sinew-client';
import { Character } from 'sinew-client/three';
import * as THREE from 'three';

const STEEL = new THREE.MeshLambertMaterial({ color: 'silver' });

const vectorOf = (from?: v1.Vec3): THREE.Vector3 => new THREE.Vector3(from?.x, from?.y, from?.z);
const rotationOf = (from?: v1.Quat): THREE.Quaternion =>
  new THREE.Quaternion(from?.x, from?.y, from?.z, from?.w);

function meshOf({ kind }: v1.Hitbox, material: THREE.Material): THREE.Mesh {
  const mesh = new THREE.Mesh(undefined, material) as THREE.Mesh;
  if (kind.case === 'capsule') {
    const [start, end] = [vectorOf(kind.value.start), vectorOf(kind.value.end)];
    mesh.geometry = new THREE.CapsuleGeometry(kind.value.radius, start.distanceTo(end), 4, 12);
    mesh.position.lerpVectors(start, end, 0.5);
    mesh.quaternion.setFromUnitVectors(THREE.Object3D.DEFAULT_UP, end.sub(start).normalize());
  } else if (kind.case === 'box') {
    mesh.geometry = new THREE.BoxGeometry(...vectorOf(kind.value.halfSize).multiplyScalar(2));
    mesh.position.copy(vectorOf(kind.value.centre));
    mesh.quaternion.copy(rotationOf(kind.value.rotation));
  } else if (kind.case === 'sphere') {
    mesh.geometry = new THREE.SphereGeometry(kind.value.radius, 16, 12);
    mesh.position.copy(vectorOf(kind.value.centre));
  }
  return mesh;
}

export class Figure extends Character {
  readonly material = new THREE.MeshLambertMaterial();
  /** Each is named after its hitbox. */
  readonly parts: THREE.Mesh[];
  readonly muzzle = new THREE.Object3D();

  /** `sample` is any result of the rig, with its pose and its hitboxes, and its root at the origin. */
  constructor(rig: v1.Rig, sample: v1.SessionResult, id: bigint) {
    super(new THREE.Group(), rig, id);
    this.material.color.setHSL((Number(id) * 0.382) % 1, 0.6, 0.55);
    this.setPose(sample.pose ?? {});
    this.parts = sample.hitboxes.map((hitbox) => {
      const mesh = Object.assign(meshOf(hitbox, this.material), {
        name: hitbox.name,
        castShadow: true,
      });
      this.bone(hitbox.bone).attach(mesh);
      return mesh;
    });

    const { bone, offset } = rig.sockets.find(({ name }) => name === 'muzzle') as v1.Socket;
    this.muzzle.position.copy(vectorOf(offset?.translation));
    this.muzzle.quaternion.copy(rotationOf(offset?.rotation));
    this.muzzle.add(
      new THREE.Mesh(new THREE.BoxGeometry(0.04, 0.05, 0.6), STEEL).translateZ(-0.3),
      new THREE.Mesh(new THREE.BoxGeometry(0.4, 0.02, 0.03), STEEL).translateZ(-0.08),
    );
    this.bone(bone).add(this.muzzle);
  }
}
