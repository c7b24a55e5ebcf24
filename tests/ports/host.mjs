// node host.mjs node|BROWSER MODULE_FOLDER TICKS FRAMES
// node host.mjs node|BROWSER MODULE_FOLDER CROWD
//
// Runs play.mjs here, or in a page of Chromium's, with the arguments of play.c.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';

import * as players from './play.mjs';

const PATIENCE_MS = 300_000;
const [host, folder, input, output] = process.argv.slice(2);
const job = output === undefined ? 'time' : 'play';

async function inNode() {
  const { default: createSinew } = await import(pathToFileURL(join(folder, 'sinew.mjs')));
  const module = await createSinew({ wasmBinary: await readFile(join(folder, 'sinew.wasm')) });
  return Buffer.from(await players[job](module, await readFile(input)).arrayBuffer());
}

const PAGE = `<script type="module">
  try {
    const module = await (await import('/sinew.mjs')).default();
    const file = new Uint8Array(await (await fetch('/input')).arrayBuffer());
    await fetch('/done', { method: 'POST', body: (await import('/play.mjs')).${job}(module, file) });
  } catch (error) {
    await fetch('/failed', { method: 'POST', body: String(error) });
  }
</script>`;

async function inBrowser() {
  const files = new Map([
    ['/', ['text/html', PAGE]],
    ['/input', ['application/octet-stream', await readFile(input)]],
    ['/play.mjs', ['text/javascript', await readFile(new URL('play.mjs', import.meta.url))]],
    ['/sinew.mjs', ['text/javascript', await readFile(join(folder, 'sinew.mjs'))]],
    ['/sinew.wasm', ['application/wasm', await readFile(join(folder, 'sinew.wasm'))]],
  ]);
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    if (request.url === '/done') server.emit('done', body);
    if (request.url === '/failed') server.emit('error', new Error(body.toString()));
    const [type, bytes] = files.get(request.url) ?? ['text/plain', ''];
    // A page that is isolated gets the finer clock.
    response.writeHead(200, {
      'content-type': type,
      'cross-origin-opener-policy': 'same-origin',
      'cross-origin-embedder-policy': 'require-corp',
    });
    response.end(bytes);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const profile = await mkdtemp(join(tmpdir(), 'sinew-ports-'));
  const flags = ['headless', 'no-first-run', `user-data-dir=${profile}`];
  const unwanted = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'];
  flags.push(...unwanted.map((part) => `disable-${part}`));
  if (process.getuid?.() === 0) flags.push('no-sandbox');
  const page = `http://127.0.0.1:${server.address().port}/`;
  const browser = spawn(host, [...flags.map((flag) => `--${flag}`), page], { stdio: 'ignore' });
  const ended = once(browser, 'exit');
  try {
    const done = once(server, 'done', { signal: AbortSignal.timeout(PATIENCE_MS) });
    const gone = ended.then(() => Promise.reject(new Error(`${host} ended too soon`)));
    return (await Promise.race([done, gone]))[0];
  } finally {
    browser.kill();
    await ended;
    server.close();
    await rm(profile, { recursive: true, maxRetries: 10 });
  }
}

const answer = await (host === 'node' ? inNode() : inBrowser());
if (output === undefined) process.stdout.write(answer);
else await writeFile(output, answer);
