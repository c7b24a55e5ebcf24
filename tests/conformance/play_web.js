// Plays examples/conformance from @connectrpc/connect-web, as bytes and as JSON, with a watch beside
// it, and prints the last checksum.
// Usage: node play_web.js Connect|GrpcWeb URL FOLDER
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { equals, fromBinary, toBinary } from '@bufbuild/protobuf';
import { Code, createClient } from '@connectrpc/connect';
import * as transports from '@connectrpc/connect-web';
import { v1 } from 'sinew-client';

const [protocol, baseUrl, folder] = process.argv.slice(2);
const read = (schema, name) => fromBinary(schema, readFileSync(join(folder, name)));
const names = readdirSync(folder).filter((name) => name.endsWith('.tick.pb'));

async function play(useBinaryFormat) {
  const transport = transports[`create${protocol}Transport`]({ baseUrl, useBinaryFormat });
  const client = createClient(v1.IkService, transport);
  const id = `${protocol}-${useBinaryFormat}`;
  await client.createScene({ scene: { ...read(v1.SceneSchema, 'scene.pb'), id } });
  let frame;
  for (const name of names.sort()) {
    frame = await client.step({ ...read(v1.TickSchema, name), scene: id }, { timeoutMs: 60_000 });
    const expected = read(v1.FrameSchema, name.replace('.tick.', '.frame.'));
    // JSON's digits become floats again on the way through bytes.
    const exact = fromBinary(v1.FrameSchema, toBinary(v1.FrameSchema, frame));
    assert(equals(v1.FrameSchema, exact, expected), `frame ${frame.number} differs`);
  }

  const watch = async () => {
    for await (const { info } of client.watch({ id })) {
      assert.equal(info.lastNumber, frame.number);
      await client.deleteScene({ id });
    }
  };
  await assert.rejects(watch, { code: Code.NotFound, rawMessage: /^scene-deleted: / });
  await assert.rejects(watch, { code: Code.NotFound, rawMessage: /^unknown-scene: / });
  await assert.rejects(client.getScene({ id: 'é' }), ({ code, rawMessage, details }) => {
    assert.equal(fromBinary(v1.ErrorInfoSchema, details[0].value).reason, 'unknown-scene');
    return code === Code.NotFound && rawMessage.includes('"é"');
  });
  return frame.checksum;
}

const checksum = await play(true);
assert.equal(await play(false), checksum);
console.log(String(checksum));
