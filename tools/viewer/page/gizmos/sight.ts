// Where a character looks and aims, and where it may.
import { Y, along, direction, originOf, squareTo, vector } from '../model/geometry';
import { linkagesOf } from '../model/links';
import type { Kind } from './kind';
import { arc } from './painter';

export const RANGES: Kind = {
  title: 'Look-at ranges',
  colour: '#ffc857',
  width: 1.5,
  draw(painter, { world, character, unit }) {
    for (const { lookAtRange } of character.rig.sets?.flatMap((set) => set.processors ?? []) ??
      []) {
      const {
        minDegrees = 0,
        maxDegrees = 0,
        offsetDegrees: offset = 0,
        characterUp,
        upVector = '',
      } = lookAtRange ?? {};
      if (maxDegrees === 0) continue;
      const named = world.vectors.get(upVector);
      const up = characterUp
        ? direction(characterUp, Y).transformDirection(character.root)
        : named
          ? vector(named).transformDirection(world.worldToView)
          : Y;
      const centre = originOf(character.root);
      const radius = squareTo(up, character.forward).multiplyScalar(10 * unit);
      const sweep = (from: number, to: number): ReturnType<typeof arc> =>
        arc(centre, up, radius, offset + from, offset + to);
      const [full, end] = [Math.min(minDegrees, 180), Math.min(maxDegrees, 180)];

      painter.fan(centre, sweep(-full, full));
      painter.fan(centre, sweep(-end, end));
      painter.line(centre, ...sweep(-full, full), centre);
      for (const side of [-1, 1]) {
        const fade = sweep(side * full, side * end);
        const [first = centre, last = centre] = [fade[0], fade.at(-1)];
        painter.dashes(...fade);
        painter.dashedLine(centre, last);
        if (side > 0) continue;
        painter.label(first, `fades from ${minDegrees}°`);
        painter.label(last, `ends at ${maxDegrees}°`);
      }
      const aim = world.aimOf(character)?.sub(character.aimerOrigin);
      if (aim) painter.arrow(centre, squareTo(up, aim), 11.5 * unit, unit);
    }
  },
};

export const RAYS: Kind = {
  title: 'Aim rays',
  colour: '#ff8fa3',
  width: 1.5,
  draw(painter, { world, character, unit }) {
    for (const { tip, ray, target = '' } of linkagesOf(character.rig)) {
      if (!ray) continue;
      const from = character.positionOf(tip);
      const goal =
        world.positionOf(character.inputs.targets?.[target], character) ?? world.aimOf(character);
      painter.arrow(
        from,
        ray.clone().transformDirection(character.frameOf(tip)),
        goal?.distanceTo(from) ?? 8 * unit,
        0.7 * unit,
      );
    }
  },
};

export const PLUMB_LINES: Kind = {
  title: 'Target heights',
  colour: '#8a7466',
  width: 1,
  draw(painter, { world, character, unit }) {
    const floor = originOf(character.root).y;
    for (const target of [
      ...Object.values(character.inputs.targets ?? {}),
      character.inputs.aimer?.target,
    ]) {
      const point = world.positionOf(target, character);
      if (!point) continue;
      const foot = along(point, Y, floor - point.y);
      painter.dashedLine(point, foot);
      painter.circle(foot, Y, 0.4 * unit);
    }
  },
};
