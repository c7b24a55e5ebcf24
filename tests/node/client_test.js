import assert from 'node:assert/strict';

import { Client, v1 } from 'sinew-client';

import { connectTo, startRelay, startServer, test, until } from './harness.js';
import { ARM } from './scenarios.js';

const opening = (id) => ({ ...ARM.ticks[0], open: { ...ARM.scene, id } });

test('every RPC of the service has a method', () => {
  for (const { localName } of v1.IkService.methods) {
    const method = localName === 'stream' ? 'openStream' : localName;
    assert.equal(typeof Client.prototype[method], 'function', method);
  }
});

test('what is inside a snapshot is no part of v1', () => {
  assert.deepEqual(
    Object.keys(v1).filter((name) => /saved/i.test(name)),
    [],
  );
});

test('each call reaches its scene, whatever the id has in it', async (t) => {
  const client = await connectTo(t, await startServer(t));
  const id = "arène (1)/50%!*'\n🦴";
  const [solved] = (await client.step(opening(id))).sessions;
  assert.ok(Math.abs(solved.world.wrist.translation.y - 0.2) < 1e-5);
  const { snapshot } = await client.snapshot(id);
  await client.step({ scene: id });
  assert.equal((await client.raycast({ id })).lastNumber, 2n);
  assert.equal(await client.restore(id, snapshot), 1n);
  assert.equal((await client.getScene(id)).info.sessionCount, 1n);
  assert.deepEqual((await client.inspectScene(id, { world: ['wrist'] }, [1n])).sessions, [solved]);
  assert.deepEqual((await client.checkRig(ARM.scene.rigs.arm)).slots, ['hand']);
  await client.deleteScene(id);
  await assert.rejects(client.getScene(id), { status: 'NOT_FOUND' });
  client.close();
  await assert.rejects(client.getServerInfo(), { code: 'client-closed' });
});

test('listScenes fetches every page', async (t) => {
  const client = await connectTo(t, await startServer(t));
  const ids = Array.from({ length: 101 }, (_, i) => `scene-${1000 + i}`);
  for (const id of ids) await client.createScene({ id });
  assert.deepEqual(
    (await client.listScenes()).map(({ id }) => id),
    ids,
  );
});

test('costliestScenes gives the largest first', async (t) => {
  const client = await connectTo(t, await startServer(t));
  await client.createScene({ id: 'a' });
  await client.createScene({ ...ARM.scene, id: 'b' });
  const [largest, ...others] = await client.costliestScenes('memory', 1);
  assert.deepEqual([largest.id, largest.memoryBytes > 0n, others], ['b', true, []]);
  assert.equal((await client.costliestScenes()).length, 2);
  await assert.rejects(client.costliestScenes('size'), { code: 'out-of-range' });
});

test('a stream gives frames in order, even after it is closed', async (t) => {
  const stream = (await connectTo(t, await startServer(t))).openStream();
  await assert.rejects(stream.receive(), { code: 'no-frame-due' });
  await stream.send(opening('arm'));
  for (let i = 0; i < 99; ++i) await stream.send({});
  await stream.close();
  assert.equal(stream.pending, 100);
  for (let number = 1n; number <= 100n; ++number) {
    assert.equal((await stream.receive()).number, number);
  }
  await assert.rejects(stream.receive(), { code: 'stream-closed' });
  await assert.rejects(stream.send({}), { code: 'stream-closed' });
});

test('a stream that the server ends gives its frames, and then the reason', async (t) => {
  const stream = (await connectTo(t, await startServer(t))).openStream();
  const ticks = [opening('arm'), ...Array(40).fill({}), { number: 99n }];
  const results = await Promise.allSettled(ticks.map((tick) => stream.step(tick)));
  assert.equal(results.at(-2).value.number, 41n);
  assert.equal(results.at(-1).reason.code, 'tick-out-of-order');
  await assert.rejects(stream.close(), { status: 'FAILED_PRECONDITION' });
});

test('a silent stream times out, and a cancelled one ends at once', async (t) => {
  const relay = await startRelay(t, await startServer(t));
  const client = await connectTo(t, relay, { callTimeoutMs: 50 });
  relay.mute();
  await assert.rejects(client.openStream().step(opening('a')), { code: 'timeout' });
  await assert.rejects(client.getServerInfo(), { status: 'DEADLINE_EXCEEDED' });
  const stream = client.openStream();
  const frame = stream.step(opening('b'));
  stream.cancel();
  await assert.rejects(frame, { status: 'CANCELLED' });
});

test('a watch follows a scene until it is left, aborted or deleted', async (t) => {
  const server = await startServer(t);
  const client = await connectTo(t, server);
  await client.step(opening('arm'));
  for await (const { frame } of client.watch({ id: 'arm' })) {
    if (frame.number === 2n) break;
    await client.step({ scene: 'arm' });
  }
  const stop = new AbortController();
  for await (const { frame } of client.watch({ id: 'arm' }, { signal: stop.signal })) {
    assert.equal(frame.number, 2n);
    stop.abort();
  }
  await until(async () => (await server.metric('sinew_watches')) === 0);

  const watch = client.watch({ id: 'arm' });
  await watch.next();
  await client.deleteScene('arm');
  await assert.rejects(watch.next(), { name: 'SinewError', status: 'NOT_FOUND' });
});
