// A folder served on loopback, and its pages in headless Chromium.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { after } from 'node:test';

import { chromium } from 'playwright-core';

const TYPES = { '.html': 'text/html', '.js': 'text/javascript' };

export async function serve(t, folder) {
  const server = createServer(({ url }, response) => {
    const path = decodeURIComponent(new URL(url, 'file:').pathname).replace(/\/$/, '/index.html');
    readFile(join(folder, path)).then(
      (bytes) =>
        response.setHeader('content-type', TYPES[extname(path)] ?? 'text/plain').end(bytes),
      () => response.writeHead(path === '/favicon.ico' ? 204 : 404).end(),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

let browser;
after(async () => (await browser)?.close());

/** An error on the page's console, or a request to anywhere else, fails the test. */
export async function withPage(site, prepare, body) {
  browser ??= chromium.launch({
    executablePath: process.env.SINEW_CHROMIUM,
    args: ['--enable-unsafe-swiftshader', '--disable-quic'],
  });
  const page = await (await browser).newPage({ viewport: { width: 480, height: 320 } });
  const errors = [];
  page.setDefaultTimeout(120_000);
  page.on('console', (message) => {
    const isError = message.type() === 'error' && !message.location().url.endsWith('favicon.ico');
    if (isError) errors.push(message.text());
  });
  page.on('request', (request) => request.url().includes(site) || errors.push(request.url()));
  const crash = once(page, 'pageerror').then(([error]) => assert.fail(error.stack));
  try {
    await page.addInitScript(prepare);
    await page.goto(site);
    await Promise.race([body(page), crash]);
  } finally {
    await page.close();
    assert.deepEqual(errors, []);
  }
}
