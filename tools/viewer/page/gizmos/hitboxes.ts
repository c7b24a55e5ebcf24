// Hitboxes as they are, and the last tick's rays with the hitboxes that those met in the past.
import type { Hitbox } from 'sinew/v1';
import { Vector3 } from 'three';
import { X, Y, Z, along, matrix, squareTo, toVec3, vector } from '../model/geometry';
import type { World } from '../model/world';
import type { Kind } from './kind';
import { type GizmoPainter, arc } from './painter';

function drawCapsule(painter: GizmoPainter, from: Vector3, to: Vector3, radius: number): void {
  const axis = from.equals(to) ? Y : to.clone().sub(from).normalize();
  const side = squareTo(axis);
  for (const end of [from, to]) painter.circle(end, axis, radius);
  for (const way of [side, side.clone().cross(axis)]) {
    const [normal, start] = [way.clone().cross(axis), way.clone().multiplyScalar(radius)];
    const outline = [...arc(to, normal, start, 0, 180), ...arc(from, normal, start, 180, 360)];
    painter.line(...outline, along(to, way, radius));
  }
}

function drawHitbox(painter: GizmoPainter, world: World, { capsule, sphere, box }: Hitbox): void {
  const round = capsule ?? (sphere && { ...sphere, start: sphere.centre, end: sphere.centre });
  if (round)
    drawCapsule(painter, world.toView(round.start), world.toView(round.end), round.radius ?? 0);
  if (!box) return;
  const frame = matrix({ translation: box.centre, rotation: box.rotation, scale: box.halfSize });
  for (const [u, v, w] of [
    [X, Y, Z],
    [Y, Z, X],
    [Z, X, Y],
  ] as const) {
    for (const a of [-1, 1]) {
      for (const b of [-1, 1]) {
        const middle = new Vector3().addScaledVector(v, a).addScaledVector(w, b);
        const ends = [-1, 1].map((end) => along(middle, u, end).applyMatrix4(frame));
        painter.line(...ends.map((end) => world.toView(toVec3(end))));
      }
    }
  }
}

export const HITBOXES: Kind = {
  title: 'Hitboxes',
  colour: '#5ab8ff',
  width: 1,
  draw(painter, { world, character }) {
    for (const hitbox of character.result.hitboxes ?? []) drawHitbox(painter, world, hitbox);
  },
};

export const SHOTS: Kind = {
  title: 'Shots and rewound hitboxes',
  colour: '#ffe08a',
  width: 1.5,
  drawOnce(painter, { world, unit }) {
    for (const { ray, result } of world.shots) {
      const { outcome = '', session, hitbox, point, normal, shown = [] } = result;
      if (outcome === 'REFUSED') continue;
      for (const past of shown) {
        for (const one of past.hitboxes ?? []) {
          painter.faulty = past.session === session && one.name === hitbox;
          drawHitbox(painter, world, one);
        }
      }
      painter.faulty = outcome === 'HITBOX';
      const from = world.toView(ray.origin);
      const way = vector(ray.direction).transformDirection(world.worldToView);
      const end = along(
        from,
        way,
        result.distance ?? Math.min(ray.maxDistance ?? 1e13, 400 * unit),
      );
      painter.line(from, end);
      if (ray.radius) drawCapsule(painter, end, end, ray.radius);
      if (point) {
        const out = vector(normal).transformDirection(world.worldToView);
        painter.arrow(world.toView(point), out, 2 * unit, 0.5 * unit);
      }
      painter.label(
        from.lerp(end, 0.3),
        hitbox ? `hit ${hitbox} of ${session}` : outcome.toLowerCase(),
      );
    }
    painter.faulty = false;
  },
};
