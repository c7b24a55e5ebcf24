import assert from 'node:assert/strict';
import { join } from 'node:path';

import { toBinary } from '@bufbuild/protobuf';
import { v1 } from 'sinew-client';

import { connectTo, newFolder, openScene, sinew, startServer, test } from './harness.js';
import {
  EVERYTHING,
  EVERYTHING_FILE,
  assertEverythingsFrames,
  stepAll,
  stepAtOnce,
} from './scenarios.js';

function dropWords(solver) {
  solver.status = solver.error = '';
  solver.parts.forEach(dropWords);
}

/** RunChecksum of include/sinew/recording/difference.h: FNV-1a of the frames, less their sentences. */
function runChecksum(frames) {
  let sum = 0xcbf29ce484222325n;
  for (const frame of structuredClone(frames)) {
    for (const problem of frame.problems) problem.message = '';
    for (const result of frame.sessions) {
      const curves = Object.entries(result.curves);
      result.curves = Object.fromEntries(curves.filter(([, value]) => value !== 0));
    }
    for (const set of frame.sessions.flatMap(({ sets }) => sets)) {
      set.solvers.forEach(dropWords);
      for (const processor of set.processors) processor.label = '';
    }
    for (const byte of toBinary(v1.FrameSchema, frame)) {
      sum = BigInt.asUintN(64, (sum ^ BigInt(byte)) * 0x100000001b3n);
    }
  }
  return sum.toString(16).padStart(16, '0');
}

test('the pinned recording gives the checksum that it gives from sinew run', async (t) => {
  const recording = join(newFolder(), 'run.rec');
  await sinew('run', EVERYTHING_FILE, '--record', recording);
  const [, expected] = /checksum (\w{16})/.exec(await sinew('replay', recording));

  const { scene } = await openScene(t, [await startServer(t)], EVERYTHING.scene);
  assert.equal(runChecksum(await stepAll(scene, EVERYTHING.ticks)), expected);
});

test('a stream, single steps and solve all give the embedded bits', async (t) => {
  const client = await connectTo(t, await startServer(t));
  const stream = client.openStream();
  await client.createScene(EVERYTHING.scene);
  const named = EVERYTHING.ticks.map((tick) => ({ ...tick, scene: 'everything' }));
  await assertEverythingsFrames(await stepAtOnce(stream, named));
  await stream.close();

  await client.deleteScene('everything');
  await client.createScene(EVERYTHING.scene);
  await assertEverythingsFrames(await stepAll(client, named));

  await assertEverythingsFrames((await client.solve(EVERYTHING)).frames);
});
