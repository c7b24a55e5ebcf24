// What the demos are made of.

export type Point = [x: number, y: number, z: number];
export interface Demo {
  imports?: object[];
  scene: { rigs: Record<string, object>; ground?: object };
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

/** A tick that starts session 1, and then a loop. `during` gets how far through it is, from 0 to 1. */
export function loop(
  rig: string,
  start: object,
  seconds: number,
  during: (phase: number, tick: number) => { updates?: object[]; entities?: object },
): object[] {
  const count = seconds * TICKS_PER_SECOND;
  const [first, ...rest] = Array.from({ length: count }, (_, tick) => during(tick / count, tick));
  return [
    {
      spawn: [{ id: 1, rig }],
      ...first,
      updates: [{ id: 1, ...start }, ...(first?.updates ?? [])],
    },
    ...rest,
  ];
}
