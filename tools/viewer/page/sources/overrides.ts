// What the user has changed by hand. It goes at the end of every tick, so it outranks the scenario.
import type { Block, Control, SessionUpdate, Transform } from 'sinew/v1';
import { quaternion, scaleOf, vector } from '../model/geometry';

const base64 = ({ buffer }: ArrayBufferView): string =>
  btoa(String.fromCharCode(...new Uint8Array(buffer)));

export const blockFor = (session: string, shared: SessionUpdate): Block => ({
  ids: base64(BigUint64Array.of(BigInt(session))),
  shared,
});

export const entityKey = (name: string): string => `entity ${name}`;
export const sessionKey = (session: string, key: string): string => `${session} ${key}`;
export const parameterKey = (session: string, name: string): string =>
  sessionKey(session, `parameter ${name}`);

export class Overrides {
  // One block each, so that one which no longer fits the rig does not cost the others.
  private readonly changes = new Map<string, Block>();

  /** What an override has set stays set, so `changed` is told when one is `removed`. */
  constructor(private readonly changed: (removed: boolean) => void) {}

  get blocks(): Block[] {
    return [...this.changes.values()];
  }

  /** It replaces the session's earlier change with the same `key`. */
  set(session: string, key: string, update: SessionUpdate): void {
    this.put(sessionKey(session, key), blockFor(session, update));
  }

  setParameter(session: string, name: string, value: number): void {
    this.put(parameterKey(session, name), blockFor(session, { parameters: { [name]: value } }));
  }

  /** A weight and a switch do not replace each other. */
  setControl(session: string, control: Control): void {
    const key = [control.set, control.solver, control.processor, 'weight' in control];
    this.set(session, JSON.stringify(key), { controls: [control] });
  }

  setEntity(name: string, transform: Transform): void {
    this.put(entityKey(name), {
      entities: {
        names: [name],
        positions: base64(Float64Array.from(vector(transform.translation))),
        rotations: base64(Float32Array.from(quaternion(transform.rotation))),
        scales: base64(Float32Array.from(scaleOf(transform))),
      },
    });
  }

  has(key: string): boolean {
    return this.changes.has(key);
  }

  remove(key: string): void {
    this.changes.delete(key);
    this.changed(true);
  }

  copy(other: Overrides): void {
    for (const [key, block] of other.changes) this.changes.set(key, block);
  }

  clear(): void {
    this.changes.clear();
  }

  private put(key: string, block: Block): void {
    this.changes.set(key, block);
    this.changed(false);
  }
}
