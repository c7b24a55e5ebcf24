import assert from 'node:assert/strict';

import { RemoteScene, toColumn, v1 } from 'sinew-client';

import { connectTo, execute, openScene, startRelay, startServer, test, until } from './harness.js';
import { ARM, EVERYTHING, assertEverythingsFrames, stepAll, stepAtOnce } from './scenarios.js';

const { ticks } = EVERYTHING;
const twoServers = (t) => Promise.all([startServer(t), startServer(t)]);

function spawnArms(lastId, count) {
  const ids = BigUint64Array.from({ length: count }, (_, i) => BigInt(lastId + i + 1));
  return { blocks: [{ spawn: 'arm', ids: toColumn(ids) }] };
}

for (const [options, replayed] of [
  [{}, 13],
  [{ snapshotTicks: 5 }, 3],
  [{ snapshotBytes: 1 }, 0],
]) {
  test(`a kill replays ${replayed} of 13 ticks with ${JSON.stringify(options)}`, async (t) => {
    const [first, second] = await twoServers(t);
    const { scene, moves } = await openScene(t, [first, second], EVERYTHING.scene, options);
    const before = await stepAll(scene, ticks.slice(0, 13));
    await first.kill();
    await assertEverythingsFrames([...before, ...(await stepAll(scene, ticks.slice(13)))]);
    assert.deepEqual(
      moves.map((move) => [move.cause.name, move.from, move.to, move.tookOver, move.replayed]),
      [['SinewError', first.address, second.address, false, replayed]],
    );
    assert.equal(scene.address, second.address);
  });
}

test('two kills with ticks in flight lose and repeat no frame', async (t) => {
  const servers = [...(await twoServers(t)), await startServer(t)];
  const { scene } = await openScene(t, servers, EVERYTHING.scene, { snapshotTicks: 4 });
  const frames = [];
  for (const [i, tick] of ticks.entries()) {
    await scene.send(tick);
    if (i === 10 || i === 25) void servers.find(({ address }) => address === scene.address).kill();
    if (scene.pending === 6) frames.push(await scene.receive());
  }
  while (scene.pending > 0) frames.push(await scene.receive());
  await assertEverythingsFrames(frames);
  assert.equal(scene.address, servers[2].address);
});

test('a drain with ticks in flight replays nothing, and lets the server exit', async (t) => {
  const [first, second] = await twoServers(t);
  const { scene, moves } = await openScene(t, [first, second], EVERYTHING.scene, {
    heartbeatMs: 20,
  });
  const before = await stepAll(scene, ticks.slice(0, 9));
  const exited = first.drain();
  await until(async () => (await first.metric('sinew_ready').catch(() => 0)) === 0);
  const during = await stepAtOnce(scene, ticks.slice(9, 25));
  assert.equal(await exited, 0);
  await assertEverythingsFrames([...before, ...during, ...(await stepAll(scene, ticks.slice(25)))]);
  assert.deepEqual(
    moves.map(({ cause, to, replayed }) => [cause, to, replayed]),
    [[undefined, second.address, 0]],
  );
});

test('a paused scene hears of a drain through its heartbeats', async (t) => {
  const [first, second] = await twoServers(t);
  const { scene, moves } = await openScene(t, [first, second], EVERYTHING.scene, {
    heartbeatMs: 10,
  });
  const before = await stepAll(scene, ticks.slice(0, 9));
  assert.equal(await first.drain(), 0);
  await until(() => moves.length > 0);
  assert.equal(moves[0].cause, undefined);
  await assertEverythingsFrames([...before, ...(await stepAll(scene, ticks.slice(9)))]);
});

test('a scene goes on at a draining server until another will have it', async (t) => {
  const first = await startServer(t);
  const spare = { address: `unix:spare-${process.pid}.sock` };
  const { scene, moves } = await openScene(t, [first, spare], EVERYTHING.scene, {
    heartbeatMs: 10,
  });
  const exited = first.drain();
  await until(async () => (await first.metric('sinew_ready')) === 0);
  const before = await stepAll(scene, ticks.slice(0, 20));
  assert.deepEqual(moves, []);
  await startServer(t, '--listen', spare.address);
  assert.equal(await exited, 0);
  await assertEverythingsFrames([...before, ...(await stepAll(scene, ticks.slice(20)))]);
  assert.equal(scene.address, spare.address);
});

test('a scene that outgrows its server moves to a larger one', async (t) => {
  const small = await startServer(t, '--max-memory-bytes', '24MiB');
  const large = await startServer(t);
  const output = { form: v1.Output_Form.BLOCKS };
  const { scene, moves } = await openScene(t, [small, large], { rigs: ARM.scene.rigs, output });
  const each = 10_000;
  for (let count = 0; moves.length === 0; count += each) {
    assert.ok(count < 50 * each);
    const frame = await scene.step(spawnArms(count, each));
    assert.equal(frame.blocks[0].ids.length, 8 * (count + each));
  }
  assert.deepEqual([moves[0].cause.status, moves[0].to], ['RESOURCE_EXHAUSTED', large.address]);
});

test('after a broken connection the scene is taken over as it stands', async (t) => {
  const relay = await startRelay(t, await startServer(t));
  const { scene, moves } = await openScene(t, [relay], EVERYTHING.scene);
  const before = await stepAll(scene, ticks.slice(0, 9));
  relay.cut();
  await assertEverythingsFrames([...before, ...(await stepAll(scene, ticks.slice(9)))]);
  assert.deepEqual(
    moves.map(({ tookOver, replayed }) => [tookOver, replayed]),
    [[true, 0]],
  );
});

for (const snapshotTicks of [4, 120]) {
  test(`frames lost in a silence are made again, snapshotTicks ${snapshotTicks}`, async (t) => {
    const relay = await startRelay(t, await startServer(t));
    const options = { snapshotTicks, silenceMs: 1500 };
    const { scene, moves } = await openScene(t, [relay], EVERYTHING.scene, options);
    const before = await stepAll(scene, ticks.slice(0, 9));
    relay.mute();
    await assertEverythingsFrames([...before, ...(await stepAtOnce(scene, ticks.slice(9)))]);
    assert.ok(moves.some(({ cause, tookOver }) => cause.code === 'timeout' && !tookOver));
  });
}

test('lost frames are made again on a server with no room for two of the scene', async (t) => {
  const server = await startServer(t, '--max-memory-bytes', '40MiB');
  const relay = await startRelay(t, server);
  const description = { rigs: ARM.scene.rigs, output: { form: v1.Output_Form.BLOCKS } };
  const { scene } = await openScene(t, [relay], description);
  const { snapshot } = await scene.step({ ...spawnArms(0, 400), snapshot: true });
  const { number } = await scene.step(spawnArms(400, 4600));
  const client = await connectTo(t, server);
  await assert.rejects(client.restore('second', snapshot), { status: 'RESOURCE_EXHAUSTED' });
  relay.mute();
  await scene.send({});
  await until(async () => (await client.raycast({ id: scene.id })).lastNumber > number);
  relay.cut();
  assert.equal((await scene.receive()).number, number + 1n);
});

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

test('a scene starts at the first server that answers, or gives up', async (t) => {
  const [dead, live] = await twoServers(t);
  await dead.kill();
  assert.equal((await openScene(t, [dead, live], ARM.scene)).scene.address, live.address);
  await assert.rejects(RemoteScene.open(dead.address, {}, { giveUpMs: 50 }), { code: 'gave-up' });
});

test("a start that passes a draining server does not take another's scene", async (t) => {
  const [draining, live] = await Promise.all([
    startServer(t, '--drain-delay-seconds', '20'),
    startServer(t),
  ]);
  await (await connectTo(t, draining)).createScene({ id: 'keeps-it-up' });
  void draining.drain();
  await until(async () => (await draining.metric('sinew_ready')) === 0);
  const { scene } = await openScene(t, [live], { id: 'match' });
  await assert.rejects(openScene(t, [draining, live], { id: 'match' }), { code: 'scene-exists' });
  assert.equal((await scene.step({})).number, 1n);
});

test('closing in mid-search ends the waits, and says that nothing was deleted', async (t) => {
  const server = await startServer(t);
  const { scene } = await openScene(t, [server], ARM.scene);
  await server.kill();
  const waiting = assert.rejects(scene.step({}), { code: 'scene-closed' });
  await assert.rejects(scene.close(), { status: 'UNAVAILABLE' });
  await waiting;
});

test('a scene that another writer ticked during an outage is left to that writer', async (t) => {
  const server = await startServer(t);
  const relay = await startRelay(t, server);
  const { scene } = await openScene(t, [relay], ARM.scene);
  const other = await connectTo(t, server);
  relay.mute();
  await other.step({ scene: scene.id });
  relay.cut();
  await until(async () => (await server.metric('sinew_streams')) === 0);
  await other.step({ scene: scene.id });
  await assert.rejects(scene.step({}), { status: 'ABORTED', code: 'taken-over' });
  await scene.close();
  assert.equal((await other.getScene(scene.id)).info.lastNumber, 2n);
});
