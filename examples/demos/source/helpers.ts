// What the demos are made of.

export type Point = [x: number, y: number, z: number];
export interface Demo {
  imports?: object[];
  scene: { rigs: Record<string, object>; [field: string]: object };
  ticks: object[];
}

const TICKS_PER_SECOND = 60;

export const rounded = (value: number): number => Number(value.toFixed(4));

/** Zeros are left out, as the API allows. */
export const vec = ([x, y, z]: Point): object =>
  Object.fromEntries(
    Object.entries({ x, y, z })
      .map(([axis, value]) => [axis, rounded(value)] as const)
      .filter(([, value]) => value !== 0),
  );
export const at = (point: Point): object => ({ translation: vec(point) });
export const sin = (turns: number): number => Math.sin(2 * Math.PI * turns);
export const cos = (turns: number): number => Math.cos(2 * Math.PI * turns);
export const unit = (value: number): number => rounded(Math.min(1, Math.max(0, value)));
/** Eases from 0 to 1. */
export const smooth = (value: number): number => (1 - cos(unit(value) / 2)) / 2;
export const base64 = ({ buffer }: ArrayBufferView): string =>
  Buffer.from(buffer).toString('base64');

export const turned = (axis: 'x' | 'y' | 'z', degrees: number): object => ({
  rotation: { [axis]: rounded(sin(degrees / 720)), w: rounded(cos(degrees / 720)) },
});
export const hinge = (bone: string, axis: string, min: number, max: number): object => ({
  bone,
  hinge: axis,
  limit: { min_degrees: min, max_degrees: max },
});

/** Bones that each hang from the one before, at an offset from it. */
export function line(parent: string | undefined, offsets: Record<string, Point>): object[] {
  const names = [parent, ...Object.keys(offsets)];
  return Object.values(offsets).map((offset, i) => ({
    name: names[i + 1],
    parent: names[i],
    rest: at(offset),
  }));
}

/** The mannequin, with those clips or else with all. */
export const mannequin = (rig: string, ...clips: string[]): object[] => [
  { rig, path: 'builtin:mannequin', clips: clips.length > 0 ? clips : undefined },
];

interface Tick {
  updates?: object[];
  [field: string]: unknown;
}
/** `phase` is how far through the demo it is, from 0 to 1. */
type Script = (phase: number, tick: number) => Tick;

/** The first also has the spawns, updates and blocks of `start`. */
export function ticksOf(start: Tick, seconds: number, during: Script): object[] {
  const count = Math.round(seconds * TICKS_PER_SECOND);
  const [first, ...rest] = Array.from({ length: count }, (_, tick) => during(tick / count, tick));
  const updates = [...(start.updates ?? []), ...(first?.updates ?? [])];
  const { spawn, blocks = first?.blocks } = start;
  return [{ spawn, ...first, updates: updates.length > 0 ? updates : undefined, blocks }, ...rest];
}

/** The ticks of a demo that has one session. */
export const loop = (rig: string, start: object, seconds: number, during: Script): object[] =>
  ticksOf({ spawn: [{ id: 1, rig }], updates: [{ id: 1, ...start }] }, seconds, during);
