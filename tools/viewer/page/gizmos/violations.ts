// The bones and targets that a guard objects to.
import { X, Y, Z } from '../model/geometry';
import { ruleOf } from '../model/violations';
import type { Kind } from './kind';

export const VIOLATIONS: Kind = {
  title: 'Violations',
  colour: '#ffc857',
  width: 3,
  draw(painter, { world, character, unit }) {
    for (const violation of character.violations) {
      const { bone, slot = '', rule, corrected, legalPosition } = violation;
      const node = character.skeleton.find(bone);
      const place = node ? character.positionOf(node) : world.toView(legalPosition);
      painter.faulty = !corrected;
      for (const axis of [X, Y, Z]) painter.circle(place, axis, unit);
      if (rule === 'STRETCH') painter.line(character.positionOf(node?.parent), place);
      const wanted = world.positionOf(character.inputs.targets?.[slot], character);
      if (wanted) painter.dashedLine(place, wanted);
      painter.label(place, ruleOf(violation));
    }
    painter.faulty = false;
  },
};
