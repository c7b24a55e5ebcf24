// What only Node's RemoteScene does as it moves. tests/faults has what all the clients do.
import assert from 'node:assert/strict';

import { connectTo, execute, openScene, startRelay, startServer, test, until } from './harness.js';
import { ARM } from './scenarios.js';

const twoServers = (t) => Promise.all([startServer(t), startServer(t)]);

test('a frozen server, with ticks stuck on the way to it, does not hold up the exit', async (t) => {
  const [frozen, spare] = await twoServers(t);
  const program = `
    import { RemoteScene } from 'sinew-client';
    const addresses = ['${frozen.address}', '${spare.address}'];
    const scene = await RemoteScene.open(addresses, {}, { silenceMs: 1500 });
    process.kill(${frozen.pid}, 'SIGSTOP');
    const frame = await scene.step({ blocks: [{ rotations: new Uint8Array(12 << 20) }] });
    await scene.close();
    console.log(frame.number, scene.address);`;
  const printed = await execute(process.execPath, ['--input-type=module', '-e', program]);
  assert.equal(printed, `1n ${spare.address}\n`);
});

test('ready tells a loop that must not wait whether a frame has come', async (t) => {
  const relay = await startRelay(t, await startServer(t));
  const { scene } = await openScene(t, [relay], ARM.scene);
  relay.mute();
  await scene.send({});
  assert.equal(scene.ready(), false);
  relay.cut();
  await until(() => scene.ready());
  assert.equal((await scene.receive()).number, 1n);
});

test('a program that blocks its event loop is not taken for a silent server', async (t) => {
  const client = await connectTo(t, await startServer(t), { callTimeoutMs: 1500 });
  const stream = client.openStream();
  const frame = stream.step({ open: { id: 'busy' } });
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1600);
  assert.equal((await frame).number, 1n);
});

test('with no server left it hands out what arrived, and then gives up', async (t) => {
  const server = await startServer(t);
  const { scene } = await openScene(t, [server], ARM.scene, { giveUpMs: 1000, ticksAhead: 1 });
  await scene.send({});
  await scene.send({}); // It waits for the first frame to arrive.
  await server.kill();
  await scene.send({}).catch(() => undefined);
  const gaveUp = { status: 'UNAVAILABLE', code: 'gave-up', message: /At "127.0.0.1:.*unreachable/ };
  await assert.rejects(scene.send({}), gaveUp);
  assert.equal((await scene.receive()).number, 1n);
  await scene.close();
});

test('closing in mid-search ends the waits, and says that nothing was deleted', async (t) => {
  const server = await startServer(t);
  const { scene } = await openScene(t, [server], ARM.scene);
  await server.kill();
  const waiting = assert.rejects(scene.step({}), { code: 'scene-closed' });
  await assert.rejects(scene.close(), { status: 'UNAVAILABLE' });
  await waiting;
});
