import assert from 'node:assert/strict';

import { RemoteScene } from 'sinew-client';

import { openScene, startServer, test } from './harness.js';
import { ARM, EVERYTHING, assertEverythingsFrames, stepAll } from './scenarios.js';

test('a refused tick costs the scene nothing', async (t) => {
  const { scene } = await openScene(t, [await startServer(t)], ARM.scene);
  await stepAll(scene, [{}, {}]);
  for (const [tick, message] of [
    [{ open: {} }, /^conflict: open/],
    [{ restore: new Uint8Array(1) }, /^conflict: restore/],
    [{ heartbeat: true }, /^conflict: heartbeat/],
    [{ repeat: 2 }, /^conflict: repeat/],
    [{ scene: 'other' }, /^conflict: scene/],
    [{ number: 1n }, /^tick-out-of-order: .*too old; expected 3/],
    [{ number: 4n }, /^tick-out-of-order: .*gap; expected 3/],
    [{ ...ARM.ticks[0], spawn: [{ id: 2n }] }, /^malformed: .*make it with create/],
    [{ blocks: [{ levels: [300, 0, 0, 0] }] }, /^wrong-type: blocks\[0].levels/],
    [{ despawn: [-1n] }, /^malformed: .*despawn/],
    [{ blocks: [{ targets: [{ positions: new Float64Array(3) }] }] }, /blocks\[0].targets\[0].pos/],
  ]) {
    await assert.rejects(scene.send(tick), { name: 'SinewError', message });
  }
  await assert.rejects(scene.receive(), { code: 'no-frame-due' });
  assert.equal((await scene.step({})).number, 3n);
});

test('the last number again gives the same frame', async (t) => {
  const { scene } = await openScene(t, [await startServer(t)], ARM.scene);
  const frame = await scene.step(ARM.ticks[0]);
  assert.deepEqual(await scene.step({ number: 1n }), frame);
  assert.equal((await scene.step({})).number, 2n);
});

test("a snapshot that the caller asks for is the caller's, and starts another scene", async (t) => {
  const [first, second] = await Promise.all([startServer(t), startServer(t)]);
  const { scene } = await openScene(t, [first, second], EVERYTHING.scene);
  const { ticks } = EVERYTHING;
  const before = await stepAll(scene, [...ticks.slice(0, 8), { ...ticks[8], snapshot: true }]);
  const { snapshot } = before[8];
  before[8].snapshot = new Uint8Array();

  const copy = await RemoteScene.restore([first.address, second.address], 'copy', snapshot);
  snapshot.fill(0);
  await first.kill();
  for (const one of [scene, copy]) {
    await assertEverythingsFrames([...before, ...(await stepAll(one, ticks.slice(9)))]);
    await one.close();
  }
});

test('close deletes the scene, and an id in use is refused', async (t) => {
  const server = await startServer(t);
  const { scene } = await openScene(t, [server], { id: 'match' });
  await assert.rejects(RemoteScene.open(server.address, { id: 'match' }), { code: 'scene-exists' });
  assert.equal((await scene.step({})).number, 1n);
  await scene.close();
  await scene.close();
  assert.equal(await server.metric('sinew_scenes'), 0);
  await assert.rejects(scene.step({}), { code: 'scene-closed' });
});

test('bad settings and a broken rig are refused at the start', async (t) => {
  const { address } = await startServer(t);
  const broken = { rigs: { arm: { bones: [{ name: 'a', parent: 'b' }] } } };
  for (const [attempt, code] of [
    [() => RemoteScene.open([], {}), 'bad-address'],
    [() => RemoteScene.open([address, 'spare'], {}), 'bad-address'],
    [() => RemoteScene.open(address, {}, { silenceMs: Infinity }), 'out-of-range'],
    [() => RemoteScene.open(address, {}, { snapshotTicks: 0 }), 'out-of-range'],
    [() => RemoteScene.open(address, {}, { silence: 5 }), 'unknown-field'],
    [() => RemoteScene.open(address, {}, { tls: true }), 'unknown-field'],
    [() => RemoteScene.open(address, {}, { client: { tls: { cert: 'a' } } }), 'unknown-field'],
    [() => RemoteScene.open(address, {}, { client: { tls: 'ca.pem' } }), 'wrong-type'],
    [() => RemoteScene.open(address, broken), 'unknown-bone'],
    [() => RemoteScene.restore(address, 'a', new Uint8Array()), 'missing'],
    [() => RemoteScene.restore(address, 'a', new Uint8Array(99)), 'snapshot-damaged'],
  ]) {
    await assert.rejects(attempt, { status: 'INVALID_ARGUMENT', code });
  }
});
