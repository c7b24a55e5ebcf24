// Between the API's geometry and three.js's.
import type { Quat, Transform, Vec3 } from 'sinew/v1';
import { Matrix4, Quaternion, Vector3 } from 'three';

export const X = new Vector3(1, 0, 0);
export const Y = new Vector3(0, 1, 0);
export const Z = new Vector3(0, 0, 1);

export const vector = (v: Vec3 = {}): Vector3 => new Vector3(v.x ?? 0, v.y ?? 0, v.z ?? 0);
export const quaternion = (q: Quat = {}): Quaternion =>
  new Quaternion(q.x ?? 0, q.y ?? 0, q.z ?? 0, q.w ?? 0).normalize();
export const scaleOf = (t: Transform = {}): Vector3 =>
  t.scale ? vector(t.scale) : new Vector3(1, 1, 1);
export const matrix = (t: Transform = {}): Matrix4 =>
  new Matrix4().compose(vector(t.translation), quaternion(t.rotation), scaleOf(t));
export const toVec3 = ({ x, y, z }: Vector3): Vec3 => ({ x, y, z });
export const originOf = (frame: Matrix4): Vector3 => new Vector3().setFromMatrixPosition(frame);
export const along = (from: Vector3, way: Vector3, distance: number): Vector3 =>
  from.clone().addScaledVector(way, distance);

/** `v` at length 1, or `fallback` if it has no direction. */
export function direction(v: Vec3 | undefined, fallback: Vector3): Vector3 {
  const given = vector(v);
  return given.lengthSq() > 0 ? given.normalize() : fallback.clone();
}

/** A unit vector square to the unit vector `axis`, as near to `hint` as can be. */
export function squareTo(axis: Vector3, hint: Vector3 = X): Vector3 {
  const flat = hint.clone().normalize().projectOnPlane(axis);
  if (flat.lengthSq() > 1e-4) return flat.normalize();
  return (Math.abs(axis.z) < 0.9 ? Z : X).clone().projectOnPlane(axis).normalize();
}
