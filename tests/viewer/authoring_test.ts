import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Rig } from 'sinew/v1';
import { point } from './engine_tap';
import {
  SINEW_ROOT,
  click,
  drag,
  eventually,
  folder,
  label,
  shows,
  sinew,
  withPage,
} from './harness';

const readRig = (path: string) => JSON.parse(readFileSync(path, 'utf8')) as Rig;
const fox = join(SINEW_ROOT, '../shared/assets/Fox.glb');

test('a chain is authored by clicks, and saved where the user chose', async (t) => {
  const saved = join(folder(t), 'hero.json');
  await withPage(t, ['builtin:mannequin', '-o', saved], '', async (page) => {
    await click(page, 'leftFoot', 'treeitem');
    await label(page, 'root').selectOption('leftUpperLeg');
    await click(page, 'Chain');
    await shows(page, 'leftFoot chain chain 0 outcome', 'arrived');
    await click(page, 'Rig', 'tab');
    await click(page, 'Suggest hinges');
    await click(page, 'leftLowerLeg', 'treeitem');
    await eventually(async () =>
      assert.notEqual(await label(page, 'joint.hinge').inputValue(), 'FREE'),
    );
    await page
      .locator('#rig > div > .form')
      .first()
      .getByRole('button', { name: '+ limit' })
      .click();
    await label(page, 'joint.limit.maxDegrees').fill('135');
    const iterations = label(page, 'sets[0].solvers[0].chain.iterations');
    assert.equal(
      await iterations.getAttribute('placeholder'),
      '10',
      'the default comes from the proto',
    );
    await iterations.fill('25');
    await label(page, 'sets[0].solvers[0].chain.method').selectOption('DLS');
    await click(page, 'hips', 'treeitem');
    await click(page, 'Add');
    await page.getByRole('button', { name: 'Fix' }).waitFor();
    await click(page, 'Build');
    await page.getByRole('button', { name: 'Fix' }).waitFor({ state: 'detached' });
    await click(page, 'Save rig as JSON');
    await page.getByText(`Saved ${saved}`).waitFor();
  });
  assert.equal(
    execFileSync(sinew, ['check', saved], { encoding: 'utf8' }),
    'ok: 0 errors, 0 warnings\n',
  );
  const chain = readRig(saved).sets?.[0]?.solvers?.[0]?.chain;
  assert.deepEqual(
    chain?.joints?.map(({ bone }) => bone),
    ['leftUpperLeg', 'leftLowerLeg'],
  );
  assert.deepEqual(chain.joints[1]?.limit, { maxDegrees: 135 });
  const { iterations, method } = chain as { iterations?: number; method?: string };
  assert.deepEqual([iterations, method], [25, 'DLS']);
});

test('a rig that fails its check is drawn with its misplaced link, and a fix mends it', async (t) => {
  const path = join(folder(t), 'leg.json');
  const rig = JSON.parse(
    execFileSync(sinew, ['import', 'builtin:mannequin'], { encoding: 'utf8' }),
  ) as Rig;
  const joints = ['leftUpperLeg', 'rightLowerLeg', 'leftLowerLeg'].map((bone) => ({ bone }));
  writeFileSync(
    path,
    JSON.stringify({
      ...rig,
      sets: [{ solvers: [{ chain: { joints, tip: 'leftFoot', target: 'foot' } }] }],
    }),
  );
  await withPage(t, [path], '', async (page) => {
    await eventually(async () =>
      assert.deepEqual(await page.locator('.labels span').allTextContents(), [
        'rightLowerLeg is misplaced',
      ]),
    );
    await click(page, 'Fix');
    await shows(page, 'set 0 chain 0 outcome', 'waiting');
    assert.equal(await page.locator('#problems li').count(), 0);

    await click(page, 'Rig', 'tab');
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      click(page, 'Save rig as JSON'),
    ]);
    assert.deepEqual(readRig(await download.path()).sets?.[0]?.solvers?.[0]?.chain?.joints, [
      joints[0],
      joints[2],
    ]);
  });
});

test(
  "clicks alone make the skinned fox's head follow a target",
  { skip: !existsSync(fox) && `no ${fox}` },
  (t) =>
    withPage(t, [fox], '', async (page, engine) => {
      await page.waitForFunction(() =>
        performance.getEntries().some(({ name }) => name.includes('/api/model')),
      );
      await click(page, 'b_Head_05', 'treeitem');
      await click(page, 'Look-at');
      await shows(page, 'b_Head_05 look-at look_at 0 outcome', 'arrived');
      const axis = point(engine.rig.sets?.[0]?.solvers?.[0]?.lookAt?.axis);
      const gaze = () => axis.clone().transformDirection(engine.frameOf('b_Head_05'));
      await eventually(() => assert(gaze().angleTo(point({ z: 1 })) < 0.01));

      await drag(page, 'b_Head_05 target', -40, -90);
      await eventually(() => {
        assert(gaze().y > 0.3);
        assert(
          gaze().angleTo(engine.target('b_Head_05 target').sub(engine.positionOf('b_Head_05'))) <
            0.005,
        );
      });
      // The fox is modelled in centimetres.
      const [warning = '', ...others] = await page.locator('#problems li').allTextContents();
      assert.match(warning, /its unit seems wrong/);
      assert.deepEqual(others, []);
    }),
);
