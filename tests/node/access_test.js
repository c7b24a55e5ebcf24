import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';

import { Client } from 'sinew-client';

import {
  connectTo,
  execute,
  inRepository,
  newFolder,
  openScene,
  startServer,
  test,
} from './harness.js';

const secrets = newFolder();
const secret = (path) => join(secrets, path);
await execute(inRepository('deploy/make-secrets'), [secrets]);

const ca = secret('client/ca.crt');
const token = readFileSync(secret('client/read-write.token'), 'utf8').trim();
const identity = { certificate: secret('proxy/tls.crt'), key: secret('proxy/tls.crt.key') };
const TLS = ['--tls-cert', secret('server/tls.crt'), '--tls-key', secret('server/tls.key')];
const TOKENS = ['--tokens', secret('server/tokens')];

const everythingIn = (value) => inspect(value, { depth: Infinity, showHidden: true });

async function assertRefused(address, options, code, words = /./) {
  await assert.rejects(Client.connect(address, options), (error) => {
    assert.equal(error.code, code, error.message);
    assert.match(error.message, words);
    assert.ok(!everythingIn(error).includes(token));
    return true;
  });
}

test('a scene moves between servers that want TLS and a token', async (t) => {
  const servers = await Promise.all([0, 1].map(() => startServer(t, ...TLS, ...TOKENS)));
  const { scene } = await openScene(t, servers, {}, { client: { tls: { ca }, token } });
  await scene.step({});
  await servers[0].kill();
  assert.equal((await scene.step({})).number, 2n);
  const client = await connectTo(t, servers[1], { tls: { ca, serverName: 'sinewd' }, token });
  assert.ok(!everythingIn([scene, client, client.openStream()]).includes(token));
});

test('each way of being turned away has its own error', async (t) => {
  const [{ address }, plain] = await Promise.all([
    startServer(t, ...TLS, ...TOKENS),
    startServer(t),
  ]);
  await assertRefused(address, { tls: { ca } }, 'unauthenticated', /wants a token/);
  await assertRefused(address, { tls: { ca }, token: `${token}0` }, 'unauthenticated', /accept/);
  await assertRefused(address, { tls: true, token }, 'untrusted-server', /another authority/);
  for (const serverName of ['other', '127.0.0.2']) {
    await assertRefused(address, { tls: { ca, serverName } }, 'untrusted-server', /another name/);
  }
  await assertRefused(address, { token }, 'hung-up', /may want TLS/);
  await assertRefused(plain.address, { tls: { ca } }, 'untrusted-server', /has no TLS/);
  await plain.kill();
  await assertRefused(plain.address, {}, 'unreachable');
});

test('mutual TLS lets in only a client with a certificate', async (t) => {
  const server = await startServer(t, ...TLS, '--tls-client-ca', ca);
  const client = await connectTo(t, server, { tls: { ca, ...identity } });
  assert.match((await client.getServerInfo()).version, /^\d+\./);
  await assertRefused(server.address, { tls: { ca } }, 'hung-up', /client certificate/);
});

test('bad addresses, tokens and files are refused before anything is sent', async (t) => {
  const { address } = await startServer(t);
  for (const bad of ['', 'localhost', ':1', 'localhost:65536', 'unix:', `http://${address}`]) {
    await assertRefused(bad, {}, 'bad-address');
  }
  await assertRefused(address, { token: `${token}\n` }, 'bad-token');
  // This is the same server, by a name that is not known to be loopback.
  const disguised = address.replace('127.0.0.1', '127.1');
  await assertRefused(disguised, { token }, 'plaintext-token');
  await connectTo(t, { address: disguised }, { token, plaintextToken: true });

  for (const [tls, words] of [
    [{ ca: secret('absent') }, /tls.ca: cannot read/],
    [{ ca: secret('server/tokens') }, /has no CERTIFICATE/],
    [{ key: identity.key }, /give both/],
    [{ ...identity, key: secret('server/tls.key') }, /do not load/],
    [{ ...identity, key: readFileSync(identity.key, 'utf8') }, /tls.key: it is not a path; give/],
  ]) {
    await assertRefused(address, { tls }, 'bad-certificate', words);
  }
});
