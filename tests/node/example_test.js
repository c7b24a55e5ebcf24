import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { connectTo, execute, newFolder, sinew, startServer, test } from './harness.js';

test('the example walks 10,000 characters, reads the metrics and ends by itself', async (t) => {
  const server = await startServer(t);
  const rig = join(newFolder(), 'mannequin.json');
  await sinew('import', 'builtin:mannequin', '-o', rig);
  const flags = ['--rig', rig, '--server', server.address, '--metrics', server.metrics];
  // A proxy that is no proxy: gRPC would fail if it used it for loopback.
  const env = { grpc_proxy: `http://${server.metrics}`, no_grpc_proxy: '', no_proxy: '' };
  const printed = await execute(process.execPath, ['crowd.js', ...flags, '--ticks', '20'], env);
  t.diagnostic(printed.split('\n')[0]);
  assert.match(printed, /^rate: +[\d.]+ ticks a second, of 10000 walkers$/m);
  assert.match(printed, /sinew_characters_solved_total 210000$/m);
  assert.equal(await server.metric('sinew_scenes'), 0);
});

test("the package has the server's version", async (t) => {
  const client = await connectTo(t, await startServer(t));
  const { version } = JSON.parse(readFileSync('node_modules/sinew-client/package.json', 'utf8'));
  assert.equal(version, (await client.getServerInfo()).version);
});
