// What a solver spans: its links, and how far they reach.
import { X, Y, Z, along, squareTo } from '../model/geometry';
import { linkagesOf } from '../model/links';
import type { Kind } from './kind';
import { arc } from './painter';

export const LINKS: Kind = {
  title: 'Chain links',
  colour: '#4cc9f0',
  width: 2.5,
  draw(painter, { world, character, unit }) {
    for (const { links, tip, pole } of linkagesOf(character.rig)) {
      links.forEach(({ node, misplaced }, i) => {
        const here = character.positionOf(node);
        painter.faulty = misplaced;
        painter.line(here, character.positionOf(links[i + 1]?.node ?? tip));
        if (!misplaced) return;
        for (const way of [X, Y, Z])
          painter.line(along(here, way, -unit / 2), along(here, way, unit / 2));
        painter.label(here, `${node.name} is misplaced`);
      });
      painter.faulty = false;
      const polePosition = pole
        ? world.positionOf(character.inputs.targets?.[pole], character)
        : undefined;
      if (polePosition)
        painter.dashedLine(character.positionOf(links[links.length >> 1]?.node), polePosition);
    }
  },
};

export const REACH: Kind = {
  title: 'Full reach',
  colour: '#7584a0',
  width: 1,
  draw(painter, { character }) {
    for (const { links, tip, ray } of linkagesOf(character.rig)) {
      const points = [...links.map(({ node }) => node), tip].map((node) =>
        character.positionOf(node),
      );
      const [base] = points;
      if (ray || !base) continue;
      const reach = points.reduce(
        (sum, point, i) => sum + point.distanceTo(points[i - 1] ?? point),
        0,
      );
      // Two great circles of the sphere, which cross where the chain would end if it were straight.
      const way = character.positionOf(tip).sub(base).normalize();
      const level = squareTo(way, Y);
      for (const axis of [level, level.clone().cross(way)])
        painter.line(...arc(base, axis, way.clone().multiplyScalar(reach), -22.5, 22.5));
    }
  },
};
