// Where each weapon aim's muzzle points, as the engine reports it.
import { along, vector } from '../model/geometry';
import type { Kind } from './kind';

export const MUZZLES: Kind = {
  title: 'Muzzle rays',
  colour: '#ff6bd6',
  width: 2,
  draw(painter, { world, character, unit }) {
    for (const { solvers = [] } of character.result.sets ?? []) {
      for (const { muzzlePosition, muzzleDirection, outcome, pitchDegrees = 0 } of solvers) {
        if (!muzzlePosition) continue;
        const from = world.toView(muzzlePosition);
        const way = vector(muzzleDirection).transformDirection(world.worldToView);
        painter.arrow(from, way, (outcome === 'OFF' ? 5 : 16) * unit, 0.7 * unit);
        if (outcome !== 'OFF')
          painter.label(along(from, way, 3 * unit), `pitch ${Math.round(pitchDegrees)}°`);
      }
    }
  },
};
