// How each grounded foot met the ground.
import type { Vector3 } from 'three';
import type { FootDiagnostics } from '../api/messages';
import { Y, squareTo, vector } from '../model/geometry';
import type { World } from '../model/world';
import type { Kind } from './kind';
import { type Pen, arc } from './pen';

function drawFoot(pen: Pen, world: World, foot: FootDiagnostics, unit: number): void {
  const normals: Vector3[] = [];
  for (const { start, end, hit, normal } of foot.rays ?? []) {
    pen.faulty = !hit;
    pen.dashedLine(world.toView(start), world.toView(hit ?? end));
    if (!hit) continue;
    const way = vector(normal).transformDirection(world.worldToView);
    pen.arrow(world.toView(hit), way, 1.6 * unit, 0.4 * unit);
    normals.push(way);
  }

  const [sole, up = Y] = [world.toView(foot.sole), normals[0]];
  const rim = arc(sole, up, squareTo(up).multiplyScalar(unit), 0, 360);
  pen.faulty = false;
  if (foot.grounded) pen.line(...rim);
  else pen.dashes(...rim.filter((_, i) => i % 6 === 0));
  if (!foot.locked) return;
  pen.fan(sole, rim);
  pen.label(sole, 'locked');
}

export const CONTACTS: Kind = {
  title: 'Rays and contacts',
  colour: '#b8f35a',
  width: 1.5,
  draw(pen, { world, character, unit }) {
    for (const { solvers = [] } of character.result.sets ?? [])
      for (const foot of solvers.flatMap(({ feet }) => feet ?? []))
        drawFoot(pen, world, foot, unit);
  },
};
