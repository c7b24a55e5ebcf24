// The rules that the server and the page both run. Movement uses only arithmetic and square roots,
// which give the same bits in every JavaScript engine. Math.sin does not.
import type { TickInit } from 'sinew-client';

export const TICK_HZ = 60;
export const TICKS_PER_REPORT = 3;
export const TICKS_PER_SHOT = 10;
export const CHARACTERS = 10;
export const RIG = 'fighter';
export const ARENA_RADIUS = 9;
/** Shots start here, over the head, where the line of the camera's crosshair passes. */
export const SIGHT_HEIGHT = 2;
export const RANGE = 40;

const RUN_SPEED = 3.5;
/** The part of the way to the wanted velocity that one tick goes. */
const GRIP = 0.1;
const INPUT_STEPS = 30_000;

export type Vector = Record<'x' | 'y' | 'z', number>;
export type Update = NonNullable<TickInit['updates']>[number];

/** One tick's controls, as directions in the world. They are whole numbers, which pack small. */
export interface Input {
  run: [x: number, z: number];
  aim: [x: number, y: number, z: number];
}

/** All that the game's own movement carries from tick to tick. Sinew has the rest. */
export interface Body {
  x: number;
  z: number;
  vx: number;
  vz: number;
}

const lengthOf = (x: number, z: number): number => Math.sqrt(x * x + z * z);

/** `run` is at most 1 long, and `aim` is 1 long. */
export function inputOf(run: Vector, aim: Vector): Input {
  // Never -0, which MessagePack would send as 0.
  const whole = (part: number): number => Math.round(part * INPUT_STEPS) | 0;
  return { run: [whole(run.x), whole(run.z)], aim: [whole(aim.x), whole(aim.y), whole(aim.z)] };
}

/** For making an input, which only one side does. Yaw 0 is along +Z. */
export const directionOf = (yaw: number, pitch: number): Vector => ({
  x: Math.sin(yaw) * Math.cos(pitch),
  y: Math.sin(pitch),
  z: Math.cos(yaw) * Math.cos(pitch),
});

export const sightOf = ({ x, z }: Body): Vector => ({ x, y: SIGHT_HEIGHT, z });

/** No input, however long, is faster than a run. */
export function move(body: Body, { run }: Input): Body {
  const speed = RUN_SPEED / Math.max(lengthOf(...run), INPUT_STEPS);
  const vx = body.vx + GRIP * (speed * run[0] - body.vx);
  const vz = body.vz + GRIP * (speed * run[1] - body.vz);
  const [x, z] = [body.x + vx / TICK_HZ, body.z + vz / TICK_HZ];
  const inside = ARENA_RADIUS / Math.max(lengthOf(x, z), ARENA_RADIUS);
  return { x: x * inside, z: z * inside, vx, vz };
}

/** The root faces the way that it aims. Sinew finds the gait from how the root moves. */
export function updateOf(id: bigint, body: Body, { aim: [x, y, z] }: Input): Update {
  // Halfway between +Z and the aim is the cosine and the sine of half the turn.
  const [sine, cosine] = [x, z + lengthOf(x, z)];
  const length = lengthOf(sine, cosine);
  const rotation = length > 0 ? { y: sine / length, w: cosine / length } : { y: 1, w: 0 };
  return {
    id,
    root: { translation: { x: body.x, z: body.z }, rotation },
    aimer: { direction: { x, y, z } },
  };
}
