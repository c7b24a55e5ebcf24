// Real servers on loopback, and a relay that stands for the network.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { test as nodeTest } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

import { Client, RemoteScene } from 'sinew-client';

const { SINEW_BIN, SINEW_ROOT } = process.env;

export const test = (name, body) => nodeTest(name, { timeout: 60_000 }, body);
export const inRepository = (path) => join(SINEW_ROOT, path);
/** Inside the folder that `run` removes. */
export const newFolder = () => resolve(mkdtempSync('scratch-'));

const LIMITS = { maxBuffer: 1e8, timeout: 30_000 };
export const execute = async (program, args, env = {}) =>
  (await promisify(execFile)(program, args, { ...LIMITS, env: { ...process.env, ...env } })).stdout;
export const sinew = (...args) => execute(join(SINEW_BIN, 'sinew'), args);

export async function until(condition) {
  for (let tries = 0; !(await condition()); ++tries) {
    if (tries === 4000) throw new Error(`it never came to pass: ${condition}`);
    await sleep(5);
  }
}

/** It insists on the header sinew-scene, so every test checks that too. */
export async function startServer(t, ...flags) {
  const listen = flags.includes('--listen') ? [] : ['--listen', '127.0.0.1:0'];
  const usual = '--threads 1 --require-scene-header'.split(' ');
  if (!flags.includes('--metrics')) usual.push('--metrics', '127.0.0.1:0');
  if (!flags.includes('--store')) usual.push('--store', 'none');
  usual.push('--max-load-percent', '100000'); // A busy machine's stalls would count.
  const child = spawn(join(SINEW_BIN, 'sinewd'), [...listen, ...usual, ...flags]);
  const exited = once(child, 'exit');
  const kill = () => (child.kill('SIGKILL'), exited);
  t.after(kill);
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  const addresses = [];
  for await (const line of createInterface(child.stdout)) {
    if (addresses.push(line.split(' ').at(-1)) < (flags.includes('--web') ? 3 : 2)) continue;
    const [address, metrics, web] = addresses;
    const metric = async (name) => {
      const page = await (await fetch(`http://${metrics}/metrics`)).text();
      return Number(new RegExp(`^${name} (.*)$`, 'm').exec(page)[1]);
    };
    return { address, metrics, web, metric, kill, exited, pid: child.pid };
  }
  throw new Error(`sinewd did not start: ${log}`);
}

export async function connectTo(t, { address }, options) {
  const client = await Client.connect(address, options);
  t.after(() => client.close());
  return client;
}

/** A RemoteScene, and the moves that it reports. Only a test of silence should meet one. */
export async function openScene(t, servers, description, options) {
  const moves = [];
  const scene = await RemoteScene.open(
    servers.map(({ address }) => address),
    description,
    { silenceMs: 20_000, onMove: (move) => moves.push(move), ...options },
  );
  t.after(() => scene.close().catch(() => undefined));
  return { scene, moves };
}

/** Forwards TCP to a server. `cut` and `mute` act on the connections that it has at the time. */
export async function startRelay(t, { address }) {
  const pairs = [];
  const relay = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: Number(address.split(':')[1]), host: '127.0.0.1', noDelay: true });
    for (const socket of [near, far]) socket.on('error', () => undefined);
    near.pipe(far).pipe(near);
    pairs.push([near, far]);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const cut = () => pairs.splice(0).forEach((pair) => pair.forEach((socket) => socket.destroy()));
  t.after(() => (relay.close(), cut()));
  return {
    address: `127.0.0.1:${relay.address().port}`,
    cut,
    /** Ticks still arrive, and their frames are lost. */
    mute: () => pairs.forEach(([near, far]) => far.unpipe(near).resume()),
  };
}
