// What custom stages ask to have drawn.
import { X, Y, Z } from '../model/geometry';
import type { Kind } from './kind';

export const SHAPES: Kind = {
  title: 'Custom shapes',
  colour: '#f4f1de',
  width: 1.5,
  draw(painter, { world, character }) {
    for (const { line, sphere } of character.result.shapes ?? []) {
      if (line) painter.line(world.toView(line.start), world.toView(line.end));
      if (sphere)
        for (const axis of [X, Y, Z])
          painter.circle(world.toView(sphere.centre), axis, sphere.radius ?? 0);
    }
  },
};
