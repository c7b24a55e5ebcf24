// What the user has changed by hand. It goes at the end of every tick, so it outranks the scenario.
import type { Block, SessionUpdate, Transform } from '../api/messages';
import { quaternion, scaleOf, vector } from '../model/geometry';

const base64 = ({ buffer }: ArrayBufferView): string =>
  btoa(String.fromCharCode(...new Uint8Array(buffer)));

export class Overrides {
  // One block each, so that one which no longer fits the rig does not cost the others.
  private readonly changes = new Map<string, Block>();

  constructor(private readonly changed: () => void) {}

  get blocks(): Block[] {
    return [...this.changes.values()];
  }

  /** It replaces the session's earlier change with the same `key`. */
  set(session: string, key: string, update: SessionUpdate): void {
    this.put(`${session} ${key}`, {
      ids: base64(BigUint64Array.of(BigInt(session))),
      shared: update,
    });
  }

  setEntity(name: string, transform: Transform): void {
    this.put(`entity ${name}`, {
      entities: {
        names: [name],
        positions: base64(Float64Array.from(vector(transform.translation))),
        rotations: base64(Float32Array.from(quaternion(transform.rotation))),
        scales: base64(Float32Array.from(scaleOf(transform))),
      },
    });
  }

  clear(): void {
    this.changes.clear();
  }

  private put(key: string, block: Block): void {
    this.changes.set(key, block);
    this.changed();
  }
}
