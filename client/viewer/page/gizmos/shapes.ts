// What custom stages ask to have drawn.
import type { Vector3 } from 'three';
import type { Vec3 } from '../api/messages';
import { X, Y, Z, vector } from '../model/geometry';
import type { Kind } from './kind';

export const SHAPES: Kind = {
  title: 'Custom shapes',
  colour: '#f4f1de',
  width: 1.5,
  draw(pen, { world, character }) {
    const place = (point: Vec3 | undefined): Vector3 =>
      vector(point).applyMatrix4(world.worldToView);
    for (const { line, sphere } of character.result.shapes ?? []) {
      if (line) pen.line(place(line.from), place(line.to));
      if (sphere)
        for (const axis of [X, Y, Z]) pen.circle(place(sphere.centre), axis, sphere.radius ?? 0);
    }
  },
};
