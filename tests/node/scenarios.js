// What the tests play, and what the engine makes of it in process.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

import { fromBinary, fromJsonString, toBinary } from '@bufbuild/protobuf';
import { v1 } from 'sinew-client';

import { inRepository, sinew } from './harness.js';

export const ARM = fromJsonString(
  v1.ScenarioSchema,
  readFileSync(inRepository('examples/arm.json'), 'utf8'),
);

export const EVERYTHING_FILE = inRepository('tests/replay/everything.rec');

/** The envelope is that of solvers/format/seal.h. */
function readTicks(path) {
  const file = readFileSync(path);
  const ticks = [];
  for (let at = 0; at < file.length;) {
    const end = at + 12 + file.readUInt32LE(at + 5);
    ticks.push(fromBinary(v1.RecordSchema, file.subarray(at + 12, end)).tick);
    at = end + 4;
  }
  return ticks;
}

const recorded = readTicks(EVERYTHING_FILE);

/** Every feature that can change a result. */
export const EVERYTHING = {
  scene: { ...recorded[0].open, id: 'everything' },
  ticks: recorded.map((tick) => ({ ...tick, scene: '', open: undefined })),
};

let embedded;

/** `frames` must be those of `sinew run`, all of them and bit for bit. */
export async function assertEverythingsFrames(frames) {
  // JSON's digits become floats again on the way through bytes.
  const parse = (line) =>
    fromBinary(v1.FrameSchema, toBinary(v1.FrameSchema, fromJsonString(v1.FrameSchema, line)));
  embedded ??= (await sinew('run', EVERYTHING_FILE)).trim().split('\n').map(parse);
  assert.equal(frames.length, embedded.length);
  frames.forEach((frame, i) => assert.deepEqual(frame, embedded[i]));
}

export async function stepAll(scene, ticks) {
  const frames = [];
  for (const tick of ticks) frames.push(await scene.step(tick));
  return frames;
}

export const stepAtOnce = (scene, ticks) => Promise.all(ticks.map((tick) => scene.step(tick)));
