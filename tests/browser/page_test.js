// The page of docs/browser.md, as its reader would make it, in Chromium. Pictures go to build/browser.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';

import { buildSync } from 'esbuild';
import * as vite from 'vite';

import { awkwardModel } from './awkward_model.js';
import { inRepository, newFolder } from './harness.js';
import { serve, withPage } from './site.js';

const read = (path) => readFileSync(inRepository(path), 'utf8');
const [HTML, MAIN] = ['index.html', 'main.js'].map((name) => read(`examples/browser/${name}`));
const asset = (name) => inRepository(`../shared/assets/${name}`);
const picture = (page, name) =>
  page.screenshot({ path: inRepository(`build/browser/${name}.png`) });

const OWN_GAITS = MAIN.replace("['builtin:mannequin']", '[]');
const EXPOSE = 'Object.assign(globalThis, { THREE, hero, hill });\n';

function esbuildSite(code, model) {
  const folder = newFolder();
  writeFileSync(join(folder, 'index.html'), HTML);
  writeFileSync(join(folder, 'main.js'), code);
  writeFileSync(join(folder, 'hero.glb'), model);
  const outfile = join(folder, 'bundle.js');
  const { warnings } = buildSync({
    entryPoints: [join(folder, 'main.js')],
    bundle: true,
    format: 'esm',
    outfile,
  });
  assert.deepEqual(warnings, []);
  return folder;
}

/** Frames come when the test asks for them, so that a slow machine sees the same walk. */
function holdFrames() {
  const due = [];
  let now = 0;
  globalThis.requestAnimationFrame = (callback) => due.push(callback);
  const { drawElements } = WebGL2RenderingContext.prototype;
  globalThis.nextFrame = (isDrawn) => {
    WebGL2RenderingContext.prototype.drawElements = isDrawn ? drawElements : () => undefined;
    now += 1000 / 60;
    for (const callback of due.splice(0)) callback(now);
  };
}

/** Runs in the page. For each frame: the root, and each ankle with its height over the hill. */
function walk(count) {
  const { THREE, hero, hill, nextFrame } = globalThis;
  const down = new THREE.Vector3(0, -1, 0);
  const placeOf = (object) => {
    const { x, y, z } = object.getWorldPosition(new THREE.Vector3());
    const [hit] = new THREE.Raycaster(new THREE.Vector3(x, 9, z), down).intersectObject(hill);
    return { x, z, height: y - hit.point.y };
  };
  return Array.from({ length: count }, (_, i) => {
    nextFrame(i === count - 1);
    return [hero, hero.bone('leftFoot'), hero.bone('rightFoot')].map(placeOf);
  });
}

const median = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1];

async function assertWalks(site, name) {
  await withPage(site, holdFrames, async (page) => {
    await page.waitForFunction(() => globalThis.hero, undefined, { polling: 100 });
    const rest = await page.evaluate(() => {
      const { THREE, hero } = globalThis;
      return hero.bone('leftFoot').getWorldPosition(new THREE.Vector3()).y;
    });
    await page.evaluate(walk, 60);
    const frames = [];
    for (let part = 1; part <= 3; ++part) {
      frames.push(...(await page.evaluate(walk, 70)));
      await picture(page, `${name}_${part}`);
    }

    const speeds = frames
      .slice(1)
      .map((places, i) =>
        places.map(({ x, z }, k) => 60 * Math.hypot(x - frames[i][k].x, z - frames[i][k].z)),
      );
    const figures = {
      rootSpeed: median(speeds.map(([root]) => root)),
      rootHeight: median(frames.map(([root]) => Math.abs(root.height))),
      slowFoot: median(speeds.map(([, ...feet]) => Math.min(...feet))),
      fastFoot: median(speeds.map(([, ...feet]) => Math.max(...feet))),
      lowFoot: median(frames.map(([, left, right]) => Math.min(left.height, right.height) - rest)),
    };
    const { rootSpeed, rootHeight, slowFoot, fastFoot, lowFoot } = figures;
    const walks = Math.abs(rootSpeed - 1) < 0.05 && slowFoot < 0.3 && fastFoot > 1.2;
    assert(walks && rootHeight < 0.03 && Math.abs(lowFoot) < 0.04, JSON.stringify(figures));
  });
}

test("the docs' page is the example, and has under 40 lines", () => {
  for (const text of [HTML, MAIN]) assert(read('docs/browser.md').includes(text));
  assert((HTML + MAIN).trimEnd().split('\n').length < 40);
});

test('the page walks an awkward model, bundled by esbuild', async (t) => {
  await assertWalks(await serve(t, esbuildSite(MAIN + EXPOSE, awkwardModel())), 'esbuild');
});

test('the page walks under Vite, built and in development', async (t) => {
  const root = newFolder();
  mkdirSync(join(root, 'public'));
  writeFileSync(join(root, 'public/hero.glb'), awkwardModel());
  writeFileSync(join(root, 'index.html'), HTML.replace('bundle.js', 'main.js'));
  writeFileSync(join(root, 'main.js'), MAIN + EXPOSE);
  const warnings = [];
  const warn = (text) => /chunks are larger/.test(text) || warnings.push(text);
  const customLogger = { ...vite.createLogger('error'), warn, warnOnce: warn };
  await vite.build({ root, customLogger, logLevel: 'warn' });
  await assertWalks(await serve(t, join(root, 'dist')), 'vite');

  const server = await vite.createServer({
    root,
    customLogger,
    server: { host: '127.0.0.1', port: 0 },
  });
  t.after(() => server.close());
  await assertWalks((await server.listen()).resolvedUrls.local[0], 'vite_dev');
  assert.deepEqual(warnings, []);
});

for (const [name, code] of [
  ['Rogue.glb', OWN_GAITS],
  ['CesiumMan.glb', MAIN],
  ['human-zombie.glb', MAIN],
  ['cryptovoxels.vrm', MAIN],
]) {
  test(`the page walks ${name}`, async (t) => {
    if (!existsSync(asset(name))) return t.skip('no such file');
    await assertWalks(await serve(t, esbuildSite(code + EXPOSE, readFileSync(asset(name)))), name);
  });
}

for (const name of ['awkward', 'Rogue.glb']) {
  test(`a crowd of ${name} looks as its characters do`, async (t) => {
    if (name !== 'awkward' && !existsSync(asset(name))) return t.skip('no such file');
    const model = name === 'awkward' ? awkwardModel() : readFileSync(asset(name));
    const folder = esbuildSite("import '../crowd_page.js';", model);
    copyFileSync(
      createRequire(import.meta.url).resolve('sinew-client/sinew.wasm'),
      join(folder, 'sinew.wasm'),
    );
    await withPage(await serve(t, folder), '', async (page) => {
      const { covered, wrong } = await (
        await page.waitForFunction(() => globalThis.result)
      ).jsonValue();
      await picture(page, `crowd_${name}`);
      assert(covered > 0.02 && wrong < covered / 100, `${wrong} of ${covered} differs`);
    });
  });
}
