// The real `sinew view` in headless Chromium. A console error, or a request to anywhere else, fails
// the test that caused it.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, type TestContext } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Browser, type Page, chromium } from 'playwright-core';
import { EngineTap } from './engine_tap';

export const { SINEW_BIN = '', SINEW_ROOT = '', SINEW_CHROMIUM = '' } = process.env;
const PATIENCE = 30_000;

export const sinew = join(SINEW_BIN, 'sinew');

let browser: Promise<Browser> | undefined;
after(async () => (await browser)?.close());

/** Starts a program of the build, and returns the address that ends its first line. */
export async function start(t: TestContext, program: string, args: string[]) {
  const child = spawn(join(SINEW_BIN, program), args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill();
    await exited;
  };
  t.after(stop);
  for await (const line of createInterface(child.stdout)) {
    child.stdout.resume();
    return { address: line.split(' ').at(-1) ?? '', stop, child };
  }
  throw new Error(`${program} did not start`);
}

export function folder(t: TestContext) {
  const path = mkdtempSync(join(tmpdir(), 'sinew-viewer-'));
  t.after(() => rmSync(path, { recursive: true }));
  return path;
}

export async function withPage(
  t: TestContext,
  args: string[],
  hash: string,
  body: (page: Page, engine: EngineTap) => Promise<void>,
) {
  const { address } = await start(t, 'sinew', ['view', ...args]);
  browser ??= chromium.launch({
    executablePath: SINEW_CHROMIUM,
    args: ['--enable-unsafe-swiftshader', '--disable-quic'],
  });
  // Drawing in software is most of these tests' time, so it has a quarter of the pixels.
  const screen = { viewport: { width: 900, height: 480 }, deviceScaleFactor: 0.5 };
  const page = await (await browser).newPage(screen);
  const engine = new EngineTap(page);
  const errors: string[] = [];
  page.setDefaultTimeout(PATIENCE);
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(String(error.stack)));
  page.on(
    'request',
    (request) =>
      request
        .url()
        .replace(/^blob:/, '')
        .startsWith(address) || errors.push(request.url()),
  );
  try {
    await page.goto(address + hash);
    await body(page, engine);
  } finally {
    await page.close();
    assert.deepEqual(errors, []);
  }
}

export const label = (page: Page, name: string) => page.getByLabel(name, { exact: true });
/** One of a demo's own controls. */
export const widget = (page: Page, name: string) =>
  page.locator('#demo').getByLabel(name, { exact: true });
export const click = (page: Page, name: string, role: 'button' | 'tab' | 'treeitem' = 'button') =>
  page.getByRole(role, { name, exact: true }).click();

/** Tries `check` until it stops throwing. */
export async function eventually(check: () => unknown) {
  for (const deadline = Date.now() + PATIENCE; ; await sleep(50)) {
    try {
      return void (await check());
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

export const shows = (page: Page, name: string, text: string) =>
  eventually(async () => assert.equal(await label(page, name).textContent(), text));

async function pauseAt(page: Page, engine: EngineTap, position: number) {
  await label(page, 'Position').filter({ hasText: '/' }).waitFor();
  await label(page, 'Tick').fill(String(position));
  await eventually(async () => assert(await engine.isAtRest()));
}

/** Pauses on the first tick. */
export const rewind = (page: Page, engine: EngineTap) => pauseAt(page, engine, 1);

export const problemsOn = (page: Page) =>
  page.locator('#problems li, #error:visible').allTextContents();

/** Pauses there, and waits for its frame, which must have no problems. */
export async function scrubTo(page: Page, engine: EngineTap, tick: number) {
  await pauseAt(page, engine, tick);
  await eventually(() => assert.equal(engine.last.frame?.number, String(tick)));
  assert.deepEqual(engine.last.frame?.problems, undefined);
  assert.deepEqual(await problemsOn(page), []);
}

export async function drag(page: Page, name: string, right: number, down: number) {
  const handle = label(page, `Drag ${name}`).last();
  await handle.hover();
  const box = await handle.boundingBox();
  assert(box);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width / 2 + right, box.y + box.height / 2 + down, { steps: 3 });
  await page.mouse.up();
}

export async function changesThePicture(page: Page, action: () => Promise<void>) {
  const picture = () => page.locator('canvas').screenshot();
  const before = await picture();
  await action();
  await eventually(async () => assert(!before.equals(await picture())));
}
