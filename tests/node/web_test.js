// WebClient, against `sinewd --web`, and HAProxy in front of that.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';

import { WebClient } from 'sinew-client';

import {
  connectTo,
  execute,
  inRepository,
  newFolder,
  startRelay,
  startServer,
  test,
  until,
} from './harness.js';
import { ARM, EVERYTHING, assertEverythingsFrames, stepAll, stepAtOnce } from './scenarios.js';

const startWeb = (t, ...flags) => startServer(t, '--web', '127.0.0.1:0', ...flags);
const clientOf = (address, options) => new WebClient(`http://${address}`, options);
const drainFlags = () => [
  '--store',
  newFolder(),
  '--drain-delay-seconds',
  '0',
  '--drain-grace-seconds',
  '4',
];
const opening = (id) => ({ number: 1n, open: { ...ARM.scene, id } });

async function drain(server) {
  process.kill(server.pid, 'SIGTERM');
  assert.deepEqual(await server.exited, [0, null]);
}

async function freeAddress() {
  const listener = createServer();
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const address = `127.0.0.1:${listener.address().port}`;
  await once(listener.close(), 'close');
  return address;
}

test('a web scene gives the frames of the engine through a restart of its server', async (t) => {
  const flags = drainFlags();
  const first = await startWeb(t, ...flags);
  const client = clientOf(first.web);
  const scene = client.openScene(EVERYTHING.scene);
  const frames = await stepAll(scene, EVERYTHING.ticks.slice(0, 5));
  await drain(first);
  const rest = stepAtOnce(scene, EVERYTHING.ticks.slice(5));
  await startServer(t, '--web', first.web, ...flags);
  await assertEverythingsFrames([...frames, ...(await rest)]);
  await scene.close();
  assert.deepEqual(await client.listScenes(), []);
});

test('a tick whose frame is lost applies once, and is sent again only if it has a number', async (t) => {
  const server = await startWeb(t);
  const relay = await startRelay(t, { address: server.web });
  const client = clientOf(relay.address);
  const loseFrame = async (tick) => {
    await client.getServerInfo();
    const before = await server.metric('sinew_ticks_total');
    await until(async () => (await server.metric('sinew_web_calls')) === 0);
    relay.mute();
    const outcome = client.step(tick).catch((error) => error);
    await until(async () => (await server.metric('sinew_ticks_total')) > before);
    relay.cut();
    return outcome;
  };
  assert.equal((await loseFrame(opening('a b/é'))).number, 1n);
  assert.equal((await loseFrame({ scene: 'a b/é', number: 2n })).number, 2n);
  assert.equal((await loseFrame({ scene: 'a b/é' })).code, 'unreachable');
  assert.equal(await server.metric('sinew_ticks_total'), 3);
});

test('a web scene goes on after a refused tick, and ends when its server stays away', async (t) => {
  const server = await startWeb(t, '--max-parsed-bytes', '100000');
  const scene = clientOf(server.web, { giveUpMs: 200 }).openScene(ARM.scene);
  await scene.step(ARM.ticks[0]);
  await assert.rejects(scene.step({ despawn: Array(50_000).fill(1n) }), {
    status: 'RESOURCE_EXHAUSTED',
    code: 'limit-exceeded',
    limit: 'parsed_bytes',
  });
  assert.equal((await scene.step({})).number, 2n);
  await server.kill();
  await assert.rejects(scene.step({}), { status: 'UNAVAILABLE', code: 'unreachable' });
  await startServer(t, '--web', server.web);
  await assert.rejects(scene.step({}), { code: 'unreachable' });
});

test('a web client watches a scene until it is deleted, or the loop is left', async (t) => {
  const server = await startWeb(t);
  const client = clientOf(server.web);
  await client.step(opening('a'));
  for await (const { info } of client.watch({ id: 'a' })) if (info.id === 'a') break;
  await until(async () => (await server.metric('sinew_watches')) === 0);
  const seen = [];
  await assert.rejects(
    async () => {
      for await (const { frame } of client.watch({ id: 'a' })) {
        await (seen.push(frame.number) < 3 ? client.step({ scene: 'a' }) : client.deleteScene('a'));
      }
    },
    { status: 'NOT_FOUND', code: 'scene-deleted' },
  );
  assert.deepEqual(seen, [1n, 2n, 3n]);
});

test('a web client sends its token, but not in the clear to another machine', async (t) => {
  const token = 'secret-of-the-red-writer';
  const tokens = join(newFolder(), 'tokens');
  writeFileSync(tokens, `${token} red read-write`);
  const { web, metrics } = await startWeb(t, '--tokens', tokens);
  assert.deepEqual(await clientOf(web, { token }).listScenes(), []);
  await assert.rejects(clientOf(web).listScenes(), { status: 'UNAUTHENTICATED' });
  assert.throws(() => clientOf('sinew.invalid', { token }), { code: 'plaintext-token' });
  assert.throws(() => new WebClient(web), { code: 'bad-address' });
  await assert.rejects(clientOf(metrics).listScenes(), { code: 'no-server' });
});

test('HAProxy takes both ports to the same server for a scene, before and after a drain', async (t) => {
  if (!(await execute('haproxy', ['-v']).catch(() => ''))) return t.skip('haproxy is not on PATH');
  const flags = drainFlags();
  const servers = [await startWeb(t, ...flags), await startWeb(t, ...flags)];
  const env = {
    ...process.env,
    SINEW_BIND: await freeAddress(),
    SINEW_WEB_BIND: await freeAddress(),
  };
  servers.forEach(({ address, metrics, web }, i) => {
    env[`SINEW_SERVER_${i + 1}`] = address;
    env[`SINEW_WEB_SERVER_${i + 1}`] = web;
    env[`SINEW_READY_PORT_${i + 1}`] = metrics.split(':')[1];
  });
  const proxy = spawn('haproxy', ['-db', '-f', inRepository('deploy/haproxy/haproxy.cfg')], {
    env,
    stdio: 'ignore',
  });
  t.after(() => proxy.kill('SIGKILL'));
  const web = clientOf(env.SINEW_WEB_BIND);
  await web.getServerInfo();
  // A new one each time, since the proxy closes an idle connection, and Client retries nothing.
  const grpc = () => connectTo(t, { address: env.SINEW_BIND });
  const ids = Array.from({ length: 12 }, (_, i) => `match ${i}`);
  const stepEach = async (client, number) => {
    for (const scene of ids) assert.equal((await client.step({ scene, number })).number, number);
  };

  for (const [i, id] of ids.entries()) await (i % 2 ? web : await grpc()).step(opening(id));
  for (const server of servers) assert.ok((await server.metric('sinew_scenes')) > 0);
  await stepEach(web, 2n);
  await stepEach(await grpc(), 3n);
  await drain(servers[0]);
  await stepEach(web, 4n);

  // The hash leads to the first slot again, so only the table can find the scenes that have moved.
  const { address, metrics, web: port } = servers[0];
  const back = await startServer(
    t,
    '--listen',
    address,
    '--metrics',
    metrics,
    '--web',
    port,
    ...flags,
  );
  await until(async () => (await web.listScenes()).length === 0);
  await stepEach(await grpc(), 5n);
  await stepEach(web, 6n);
  assert.equal(await back.metric('sinew_scenes'), 0);
});
