import assert from 'node:assert/strict';
import { join } from 'node:path';

import { execute, newFolder, sinew, startServer, test } from './harness.js';

test('the example walks 10,000 characters, reads the metrics and ends by itself', async (t) => {
  const server = await startServer(t);
  const rig = join(newFolder(), 'mannequin.pb');
  await sinew('import', 'builtin:mannequin', '-o', rig);
  const flags = [rig, '--server', server.address, '--metrics', server.metrics];
  // A proxy that is no proxy: gRPC would fail if it used it for loopback.
  const env = { grpc_proxy: `http://${server.metrics}`, no_grpc_proxy: '', no_proxy: '' };
  const printed = await execute(process.execPath, ['crowd.js', ...flags, '--ticks', '10'], env);
  t.diagnostic(printed.split('\n')[0]);
  assert.match(printed, /^10000 characters, 10 ticks: [\d.]+ ticks a second$/m);
  assert.match(printed, /sinew_characters_solved_total 110000$/m);
  assert.equal(await server.metric('sinew_scenes'), 0);
});
