// How each grounded foot met the ground.
import type { FootDiagnostics } from 'sinew/v1';
import type { Vector3 } from 'three';
import { Y, squareTo, vector } from '../model/geometry';
import type { World } from '../model/world';
import type { Kind } from './kind';
import { type GizmoPainter, arc } from './painter';

function drawFoot(painter: GizmoPainter, world: World, foot: FootDiagnostics, unit: number): void {
  const normals: Vector3[] = [];
  for (const { start, end, hit, normal } of foot.rays ?? []) {
    painter.faulty = !hit;
    painter.dashedLine(world.toView(start), world.toView(hit ?? end));
    if (!hit) continue;
    const way = vector(normal).transformDirection(world.worldToView);
    painter.arrow(world.toView(hit), way, 1.6 * unit, 0.4 * unit);
    normals.push(way);
  }

  const [sole, up = Y] = [world.toView(foot.sole), normals[0]];
  const rim = arc(sole, up, squareTo(up).multiplyScalar(unit), 0, 360);
  painter.faulty = false;
  if (foot.grounded) painter.line(...rim);
  else painter.dashes(...rim.filter((_, i) => i % 6 === 0));
  if (!foot.locked) return;
  painter.fan(sole, rim);
  painter.label(sole, 'locked');
}

export const CONTACTS: Kind = {
  title: 'Rays and contacts',
  colour: '#b8f35a',
  width: 1.5,
  draw(painter, { world, character, unit }) {
    for (const { solvers = [] } of character.result.sets ?? [])
      for (const foot of solvers.flatMap(({ feet }) => feet ?? []))
        drawFoot(painter, world, foot, unit);
  },
};
