import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { SINEW_ROOT, folder, sinew, start } from './harness';

async function ask(
  address: string,
  path: string,
  headers: Record<string, string> = {},
  body?: string,
) {
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    request(address, { path, headers, method: body ? 'POST' : 'GET', agent: false }, resolve)
      .on('error', reject)
      .end(body),
  );
  return { status: response.statusCode, text: await text(response) };
}

test("the page's server refuses other hosts and origins", async (t) => {
  const saved = join(folder(t), 'saved.json');
  const { address } = await start(t, 'sinew', ['view', '-o', saved]);
  assert.match(address, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  const save = async (headers: Record<string, string>) =>
    (await ask(address, '/api/save', { 'Content-Type': 'application/json', ...headers }, '{}'))
      .status;
  const strangers: Record<string, string>[] = [
    { Host: 'other.invalid' },
    { Host: 'localhost.other.invalid:80' },
    { Origin: 'http://other.invalid' },
    { Origin: 'null' },
    { Origin: 'http://127.0.0.1:1' },
    { 'Sec-Fetch-Site': 'same-site' },
    { 'Content-Type': 'text/plain' },
  ];
  for (const headers of strangers) assert.equal(await save(headers), 403, JSON.stringify(headers));
  assert.equal((await ask(address, '/', { Host: 'other.invalid' })).status, 403);
  assert(!existsSync(saved));
  assert.equal(await save({ Origin: address.slice(0, -1) }), 200);
  assert(existsSync(saved));
});

test("the page's server gives out a model's own parts, and no other file", async (t) => {
  const here = folder(t);
  mkdirSync(join(here, 'model'));
  const [model, outside] = [join(here, 'model/box.gltf'), join(here, 'outside.json')];
  writeFileSync(outside, '{"bones": [{"name": "private"}]}');
  writeFileSync(join(here, 'model/unlisted.bin'), 'private');
  writeFileSync(join(here, 'model/box data.bin'), 'vertices');
  const uris = ['box%20data.bin', '../outside.json', '%2e%2e/outside.json', outside];
  writeFileSync(
    model,
    JSON.stringify({
      asset: { version: '2.0' },
      nodes: [{ name: 'box' }],
      buffers: uris.map((uri) => ({ uri })),
    }),
  );
  const { address } = await start(t, 'sinew', ['view', model]);
  const call = async (name: string, query: Record<string, string>) =>
    (await ask(address, `/api/${name}?${new URLSearchParams(query).toString()}`)).text;

  assert.equal(
    await call('model', { file: model, rig: 'box', part: 'box%20data.bin' }),
    'vertices',
  );
  for (const part of [...uris.slice(1), 'unlisted.bin'])
    assert.match(await call('model', { file: model, rig: 'box', part }), /^\{"error":"file-access/);
  for (const name of ['open', 'model'])
    assert.match(await call(name, { file: outside }), /^\{"error":"file-access/);
  for (const path of [outside, '/../outside.json', '/schema'])
    assert.equal((await ask(address, path)).status, 404);
  assert.match(
    (await ask(address, '/api/save', { 'Content-Type': 'application/json' }, '{}')).text,
    /^\{"error":"missing/,
  );
});

test('a saved rig may not replace a scenario or a model', () => {
  for (const file of [join(SINEW_ROOT, 'examples/arm.json'), 'hero.glb']) {
    const { status, stderr } = spawnSync(sinew, ['view', '-o', file], {
      encoding: 'utf8',
      timeout: 30_000,
    });
    assert.equal(status, 1);
    assert.match(stderr, /wrong-format: .*a saved rig replaces this file/);
  }
});
