import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Page } from 'playwright-core';
import { SINEW_ROOT, click, drag, eventually, folder, label, rewind, withPage } from './harness';

/** The part of the picture that has the ground's blue-grey, and the contacts' lime. */
async function coverage(page: Page) {
  const png = await page.locator('canvas').screenshot();
  return page.evaluate(async (base64) => {
    const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
    const image = await createImageBitmap(new Blob([bytes]));
    const brush = new OffscreenCanvas(image.width, image.height).getContext('2d');
    brush?.drawImage(image, 0, 0);
    const data = brush?.getImageData(0, 0, image.width, image.height).data ?? [];
    const seen = { ground: 0, contacts: 0 };
    for (let i = 0; i < data.length; i += 4) {
      const [r = 0, g = 0, b = 0] = data.slice(i, i + 3);
      if (r > 75 && r < 110 && b > r + 20 && b < r + 45 && g < b) seen.ground += 4 / data.length;
      if (g > r + 25 && r > b + 40) seen.contacts += 4 / data.length;
    }
    return seen;
  }, png.toString('base64'));
}

test('the ground demos draw their ground, and contacts that can be hidden', async (t) => {
  for (const demo of ['steps_and_slope', 'animal_on_a_hill']) {
    await withPage(
      t,
      [join(SINEW_ROOT, `examples/demos/${demo}.json`)],
      '',
      async (page, engine) => {
        await rewind(page, engine);
        await eventually(async () => {
          const { ground, contacts } = await coverage(page);
          assert(ground > 0.03 && contacts > 0, `${demo}: ${ground}, ${contacts}`);
        });
        await click(page, 'Gizmos', 'tab');
        await label(page, 'Rays and contacts').uncheck();
        await eventually(async () => assert.equal((await coverage(page)).contacts, 0));
      },
    );
  }
});

test('ground comes and goes with its ticks and its entity', (t) => {
  const raft = { name: 'raft', entity: 'raft', columns: 2, heights: [0, 0, 0, 0] };
  const afloat = { entities: { raft: { translation: { x: -0.5, z: -0.5 } } } };
  const steps: [tick: object, drawn: boolean][] = [
    [{ spawn: [{ id: 1, rig: 'hero' }] }, false],
    [{ ground: { height_fields: [raft] }, ...afloat }, true],
    [{ entities: { raft: { translation: { x: 500 } } } }, false],
    [afloat, true],
    [{ remove_ground: ['raft'] }, false],
  ];
  const file = join(folder(t), 'raft.json');
  const imports = [{ rig: 'hero', path: 'builtin:mannequin' }];
  writeFileSync(file, JSON.stringify({ imports, ticks: steps.map(([tick]) => tick) }));
  return withPage(t, [file], '', async (page, engine) => {
    await rewind(page, engine);
    for (const [i, [, drawn]] of steps.entries()) {
      if (i > 0) await click(page, 'Step');
      await eventually(async () =>
        assert.equal((await coverage(page)).ground > 0.02, drawn, `${i}`),
      );
    }
  });
});

test('a humanoid has five handles, and a hand follows its own', (t) => {
  const demo = readFileSync(join(SINEW_ROOT, 'examples/demos/steps_and_slope.json'), 'utf8');
  const { imports, scene, ticks } = JSON.parse(demo) as Record<string, object[]>;
  const file = join(folder(t), 'standing.json');
  const still = { ...ticks?.[0], repeat: 2 };
  writeFileSync(file, JSON.stringify({ imports, scene: { ...scene, ground: {} }, ticks: [still] }));
  return withPage(t, [file], '', async (page, engine) => {
    await rewind(page, engine);
    await eventually(async () =>
      assert.deepEqual(await page.locator('.handle').allTextContents(), [
        'leftHand',
        'rightHand',
        'leftFoot',
        'rightFoot',
        'look',
      ]),
    );
    const start = engine.positionOf('rightHand');
    await drag(page, 'rightHand', 0, -30);
    await eventually(() => {
      assert(engine.target('rightHand').y > start.y + 0.05);
      assert(engine.positionOf('rightHand').distanceTo(engine.target('rightHand')) < 0.002);
    });
  });
});
