// How many of the sessions that are drawn are at each level of detail, and in what colour.
import type { World } from '../model/world';
import { colourOfLevel } from '../scene/crowd';
import { el, fill } from './dom';

export function drawLegend(host: HTMLElement, { bands, characters, crowdGroups }: World): void {
  const counts = new Map<number, number>();
  const count = (level = 0): unknown => counts.set(level, (counts.get(level) ?? 0) + 1);
  for (const { result } of characters) count(result.level);
  for (const { levels } of crowdGroups) levels.forEach(count);
  fill(
    host,
    ...(bands.length > 0 ? [{ period: 1 }, ...bands] : []).map(({ period = 1 }, level) => {
      const rate = period === 1 ? 'every tick' : `every ${period} ticks`;
      const line = el('li', {}, `level ${level}, ${rate}: ${counts.get(level) ?? 0}`);
      line.style.borderColor = colourOfLevel(level).getStyle();
      return line;
    }),
  );
}
