// Ground to try a character on. It is measured in the character's legs, and starts a little ahead
// of the origin.
import type { Ground } from 'sinew/v1';
import type { Vector3 } from 'three';
import { along, squareTo } from './geometry';

type Profile = [ahead: number, height: number][];

export const FLAT: Ground = { planes: [{ name: 'floor' }] };

const START = 2;
const HALF_WIDTH = 8;
const LANDING = 3;
const STEPS = { count: 6, rise: 0.2, tread: 0.36 };

/** The way up. The way down mirrors it. */
const CLIMBS = {
  slope: [
    [0, 0],
    [4.5, 1.2],
  ],
  stairs: Array.from({ length: STEPS.count }, (_, i): Profile =>
    [i, i + 1].map((level) => [i * STEPS.tread, level * STEPS.rise]),
  ).flat(),
} satisfies Record<string, Profile>;

export function course(name: keyof typeof CLIMBS, leg: number, way: Vector3, up: Vector3): Ground {
  const climb: Profile = CLIMBS[name];
  const length = 2 * (climb.at(-1)?.[0] ?? 0) + LANDING;
  const descent: Profile = climb.toReversed().map(([ahead, height]) => [length - ahead, height]);
  const profile = [...climb, ...descent];
  const forward = squareTo(up, way);
  const side = up.clone().cross(forward);
  const vertices = profile.flatMap(([ahead, height]) => {
    const middle = along(up.clone().multiplyScalar(height), forward, START + ahead);
    return [-HALF_WIDTH, HALF_WIDTH].flatMap((aside) =>
      along(middle, side, aside).multiplyScalar(leg).toArray(),
    );
  });
  const triangles = profile.slice(1).flatMap((_, i) => [0, 2, 1, 1, 2, 3].map((k) => 2 * i + k));
  return { ...FLAT, meshes: [{ name, vertices, triangles }] };
}
