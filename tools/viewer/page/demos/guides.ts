// The demos that have a guide, by their names in the menu.
import { CROSSBOW, CROWD, LAYERS, STATION } from './animation';
import { CHEAT, REWIND } from './authority';
import type { Guide } from './guide';

export const GUIDES = new Map<string, Guide>([
  ['demo:crossbow', CROSSBOW],
  ['demo:layers', LAYERS],
  ['demo:crowd', CROWD],
  ['demo:station', STATION],
  ['demo:cheat', CHEAT],
  ['demo:rewind', REWIND],
]);
