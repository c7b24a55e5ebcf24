// Plays examples/conformance from the Node client, and prints the last checksum.
// Usage: node play.js ADDRESS FOLDER
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { equals, fromBinary } from '@bufbuild/protobuf';
import { RemoteScene, v1 } from 'sinew-client';

const [address, folder] = process.argv.slice(2);
const read = (schema, name) => fromBinary(schema, readFileSync(join(folder, name)));
const ticks = readdirSync(folder).filter((name) => name.endsWith('.tick.pb'));

const scene = await RemoteScene.open([address], read(v1.SceneSchema, 'scene.pb'));
try {
  let frame;
  for (const name of ticks.sort()) {
    frame = await scene.step(read(v1.TickSchema, name));
    const expected = name.replace('.tick.', '.frame.');
    assert(
      equals(v1.FrameSchema, frame, read(v1.FrameSchema, expected)),
      `frame ${frame.number} differs from ${expected}`,
    );
  }
  console.log(String(frame.checksum));
} finally {
  await scene.close();
}
