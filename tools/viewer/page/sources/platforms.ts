// The engine describes only the entities that sessions refer to. Those that carry ground are followed
// here, from the ticks that are played.
import type { Ground, Tick, Transform } from 'sinew/v1';

export class Platforms {
  private carriers = new Set<string | undefined>();
  private readonly entities = new Map<string, Transform>();

  restart({ planes = [], meshes = [], heightFields = [] }: Ground = {}): void {
    this.carriers = new Set([...planes, ...meshes, ...heightFields].map(({ entity }) => entity));
    this.entities.clear();
  }

  /** Where the carriers are after `ticks`. */
  follow(ticks: Tick[]): Record<string, Transform> {
    for (const { removeEntities = [], entities = {} } of ticks) {
      for (const name of removeEntities) this.entities.delete(name);
      for (const [name, transform] of Object.entries(entities))
        if (this.carriers.has(name)) this.entities.set(name, transform);
    }
    return Object.fromEntries(this.entities);
  }
}
