// What the server and the page say to each other, as MessagePack.
import { decode, encode } from '@msgpack/msgpack';

import type { Body, Input, Vector } from './rules.js';

/** Sent once, reliably. */
export interface Welcome {
  kind: 'welcome';
  id: bigint;
  /** A v1.Scene, for the page's own engine. */
  scene: Uint8Array;
  /** For its decoder. */
  setup: Uint8Array;
}

/** Sent 20 times a second. Any may be lost. */
export interface Report {
  kind: 'report';
  tick: bigint;
  /** The other characters. */
  packet?: Uint8Array;
  /** The player's own, as of this tick. The state comes only while the page asks for it. */
  body: Body;
  checksum: bigint;
  state?: Uint8Array;
  /** From the newest commands that have come: their `sentAt`, and their last shot's number. */
  echo: number;
  lastShot: number;
}

/** What became of anybody's shot. Sent reliably. */
export interface Outcome {
  kind: 'outcome';
  shooter: bigint;
  shot: number;
  end: Vector;
  /** 0n and '' for a miss. */
  victim: bigint;
  hitbox: string;
  /** The shooter's. */
  score: number;
}

export type ServerMessage = Welcome | Report | Outcome;

export interface Shot {
  /** From 1. */
  number: number;
  /** The tick that the shooter was at. */
  firedAt: bigint;
  origin: Vector;
  direction: Vector;
  /** The moment at which the others were drawn. */
  tick: bigint;
  fraction: number;
}

/** The page sends these on every frame. Each repeats what the last few said, so any may be lost. */
export interface Commands {
  sentAt: number;
  /** For consecutive ticks, of which the last is `tick`. */
  inputs: Input[];
  tick: bigint;
  /** Those that no report has counted yet. */
  shots: Shot[];
  acknowledgement: Uint8Array;
  wantsState: boolean;
}

export const MOST_INPUTS = 8;
export const MOST_SHOTS = 8;

const OPTIONS = { useBigInt64: true, ignoreUndefined: true };

export const pack = (message: ServerMessage | Commands): Uint8Array<ArrayBuffer> =>
  encode(message, OPTIONS).slice();

export const unpackFromServer = (bytes: Uint8Array): ServerMessage =>
  decode(bytes, OPTIONS) as ServerMessage;

const isNumber = (value: unknown): boolean => typeof value === 'number' && Math.abs(value) < 1e9;
const isTick = (value: unknown): boolean => typeof value === 'bigint' && value >= 0n;
const isVector = ({ x, y, z }: Vector): boolean => [x, y, z].every(isNumber);

const isInput = ({ run, aim }: Input): boolean =>
  run.length === 2 &&
  aim.length === 3 &&
  run.concat(aim).every(isNumber) &&
  aim.some((part) => Math.abs(part) >= 1);

const isShot = ({ number, firedAt, origin, direction, tick, fraction }: Shot): boolean =>
  isNumber(number) &&
  isTick(firedAt) &&
  isVector(origin) &&
  isVector(direction) &&
  isTick(tick) &&
  isNumber(fraction);

/** A player can send anything at all. Undefined unless it is sound. */
export function unpackCommands(bytes: Uint8Array): Commands | undefined {
  try {
    const commands = decode(bytes, {
      ...OPTIONS,
      maxArrayLength: Math.max(MOST_INPUTS, MOST_SHOTS),
    }) as Commands;
    const { sentAt, inputs, tick, shots, acknowledgement } = commands;
    const isSound =
      isNumber(sentAt) &&
      isTick(tick) &&
      [inputs, shots].every(Array.isArray) &&
      inputs.every(isInput) &&
      shots.every(isShot) &&
      acknowledgement instanceof Uint8Array;
    return isSound ? commands : undefined;
  } catch {
    return undefined;
  }
}
