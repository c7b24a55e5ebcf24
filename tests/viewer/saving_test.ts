// Each way of losing work.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Page } from 'playwright-core';
import type { Rig } from 'sinew/v1';
import type { OpenedFile } from '../../tools/viewer/page/api/http';
import { SINEW_ROOT, click, eventually, folder, label, shows, start, withPage } from './harness';

const ARM = {
  bones: [
    { name: 'shoulder' },
    { name: 'elbow', parent: 'shoulder', rest: { translation: { x: 0.3 } } },
    { name: 'wrist', parent: 'elbow', rest: { translation: { x: 0.3 } } },
  ],
};
const read = (path: string) => JSON.parse(readFileSync(path, 'utf8')) as Rig;
const write = (path: string, rig: Rig) => writeFileSync(path, JSON.stringify(rig));
const setsAre = (page: Page, ...names: string[]) =>
  eventually(async () =>
    assert.deepEqual(await page.locator('#session .title span').allTextContents(), names),
  );

async function saveUnasked(page: Page, path: string, check: (rig: Rig) => void) {
  await click(page, 'Save rig as JSON');
  await eventually(() => check(read(path)));
  await shows(page, 'Edits', '');
}

async function saveIsQuestioned(page: Page, path: string, question: RegExp) {
  const before = readFileSync(path, 'utf8');
  await click(page, 'Save rig as JSON');
  assert.match(await page.getByRole('dialog').innerText(), question);
  await click(page, 'Cancel');
  assert.equal(readFileSync(path, 'utf8'), before);
}

test('edits are marked, undone and redone, and outlast every reload and every save', (t) => {
  const [model, saved] = [join(folder(t), 'arm.json'), join(folder(t), 'saved.json')];
  write(model, ARM);
  return withPage(t, [model, '-o', saved], '', async (page) => {
    await click(page, 'wrist', 'treeitem');
    await click(page, 'Aim');
    await shows(page, 'Edits', 'Unsaved edits');
    await click(page, 'Undo');
    await setsAre(page);
    await shows(page, 'Edits', '');
    await page.keyboard.press('Control+Shift+Z');
    await setsAre(page, 'wrist aim');

    await page.reload();
    await setsAre(page, 'wrist aim');
    write(model, { bones: [...ARM.bones, { name: 'thumb', parent: 'wrist' }] });
    await page.getByRole('treeitem', { name: 'thumb' }).waitFor();
    await setsAre(page, 'wrist aim');
    await shows(page, 'Edits', 'Unsaved edits');

    await saveUnasked(page, saved, ({ bones, sets }) => assert(bones?.length === 4 && sets));
    await page.reload();
    await setsAre(page, 'wrist aim');

    // Text edits join the page's own.
    await click(page, 'elbow', 'treeitem');
    await click(page, 'Aim');
    write(saved, { ...read(saved), tags: ['typed'] });
    await label(page, 'typed').waitFor();
    await saveUnasked(page, saved, ({ sets, tags }) => assert(sets?.length === 2 && tags));
    await click(page, 'Undo');
    await setsAre(page, 'wrist aim');
  });
});

test('an existing output is opened, and nothing replaces it unasked', (t) => {
  const [model, saved] = [join(folder(t), 'arm.json'), join(folder(t), 'saved.json')];
  const set = { name: 'reach', solvers: [{ aim: { tip: 'wrist', target: 'mark' } }] };
  write(model, ARM);
  write(saved, { ...ARM, sets: [set] });
  return withPage(t, [model, '-o', saved], '', async (page) => {
    await setsAre(page, 'reach');
    await click(page, 'Rig', 'tab');
    await page.getByText('set · reach').click();
    await label(page, 'sets[0].weight').fill('7');
    await saveIsQuestioned(page, saved, /fails its check/);

    await label(page, 'sets[0].weight').fill('0.5');
    write(saved, { ...ARM, sets: [{ ...set, weight: 0.25 }] });
    await page.locator('#problems').getByText('the file has changed this too').waitFor();
    await saveIsQuestioned(page, saved, /weight changed both in the file and here/);

    writeFileSync(saved, '{"bones": [');
    await page.getByRole('alert').waitFor();
    await saveIsQuestioned(page, saved, /saved.json has changed/);

    await label(page, 'Source').selectOption({ index: 1 });
    await setsAre(page);
    await page.getByRole('treeitem', { name: 'wrist' }).waitFor();
    await saveIsQuestioned(page, saved, /holds other work/);
    await label(page, 'Source').selectOption({ label: 'turret' });
    await page.locator('#session .set').first().waitFor({ state: 'attached' });
    await saveIsQuestioned(page, saved, /holds other work/);

    await label(page, 'Source').selectOption({ index: 1 });
    await page.getByRole('treeitem', { name: 'wrist' }).waitFor();
    await click(page, 'Save rig as JSON');
    await click(page, 'Replace');
    await eventually(() => assert.deepEqual(read(saved), ARM));
  });
});

test('a saved rig finds its model, and a save needs the fingerprint of what it replaces', async (t) => {
  const here = folder(t);
  const [model, saved] = [join(here, 'leg.fbx'), join(here, 'hero.json')];
  copyFileSync(join(SINEW_ROOT, 'tests/fuzz/seeds/importers/leg.fbx'), model);
  const view = async (...args: string[]) => {
    const { address } = await start(t, 'sinew', ['view', ...args]);
    return async (name: string, query: Record<string, string>, body?: Rig) => {
      const headers = { 'Content-Type': 'application/json' };
      const init = body && { method: 'POST', headers, body: JSON.stringify(body) };
      const response = await fetch(
        `${address}api/${name}?${new URLSearchParams(query).toString()}`,
        init,
      );
      return (await response.json()) as OpenedFile & { error?: string };
    };
  };
  const call = await view(model, '-o', saved);
  const rig = (await call('open', { file: model })).scenario.scene?.rigs?.leg;
  const { fingerprint } = await call('save', { file: model, rig: 'leg' }, rig);
  assert(existsSync(saved));
  assert.match((await call('save', {}, ARM)).error ?? '', /^conflict/);
  assert.equal((await call('open', { file: saved })).fingerprint, fingerprint);
  assert.deepEqual((await (await view(saved))('open', { file: saved })).models, ['hero']);
});
