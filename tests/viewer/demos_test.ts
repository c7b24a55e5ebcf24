import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { GUIDES } from '../../tools/viewer/page/demos/guides';
import {
  SINEW_ROOT,
  changesThePicture,
  click,
  drag,
  eventually,
  label,
  problemsOn,
  rewind,
  shows,
  withPage,
} from './harness';

test('every demo opens, plays and solves without a problem', (t) =>
  withPage(t, [], '', async (page) => {
    const demos = readdirSync(join(SINEW_ROOT, 'examples/demos')).filter((name) =>
      name.endsWith('.json'),
    );
    assert(demos.length >= 6);
    for (const name of demos.reverse().map((file) => file.replace('.json', ''))) {
      // Each of these has a test of its own.
      if (GUIDES.has(`demo:${name}`)) continue;
      const opened = page.waitForResponse((response) =>
        response.url().endsWith(`open?file=demo%3A${name}`),
      );
      await label(page, 'Source').selectOption({ label: name.replaceAll('_', ' ') });
      await opened;
      await page.locator('.outcome.ARRIVED').first().waitFor();
      await eventually(async () =>
        assert(parseInt((await label(page, 'Position').textContent()) ?? '') > 5),
      );
      assert.deepEqual(await problemsOn(page), [], name);
    }
  }));

test('the tip follows a dragged target, until the input is undone', async (t) => {
  for (const [demo, slot, tip] of [
    ['reach', 'hand', 'leftHand'],
    ['pull', 'leftHand', 'leftHand'],
    ['robot_arm', 'gripper', 'gripper'],
    ['robot_pose', 'gripper', 'gripper'],
  ] as const) {
    await withPage(t, [], `#file=demo:${demo}`, async (page, engine) => {
      await rewind(page, engine);
      await eventually(() => assert.equal(engine.last.frame?.number, '1'));
      const start = engine.target(slot);
      await drag(page, slot, -10, 25);
      await eventually(() => {
        assert(engine.target(slot).y < start.y - 0.03);
        assert(engine.positionOf(tip).distanceTo(engine.target(slot)) < 0.002);
      });
      await click(page, 'Undo my inputs');
      await eventually(() => assert(engine.positionOf(tip).distanceTo(start) < 0.002));
    });
  }
});

test('a gate drops the weight and is named, until it is switched off', (t) =>
  withPage(t, [], '#file=demo:bow_aim', async (page, engine) => {
    await rewind(page, engine);
    await shows(page, 'bow aim final weight', '1.00');
    await label(page, 'stance').selectOption('prone');
    await shows(page, 'bow aim final weight', '0.00');
    assert.match(
      await page.locator('.held').innerText(),
      /it needs "Stance .*, but the stance is "prone"/,
    );
    await shows(page, 'bow aim bow arm outcome', 'off');
    await page.locator('.processor.holding input').uncheck();
    await shows(page, 'bow aim final weight', '1.00');
    await label(page, 'bow aim weight').fill('0.25');
    await shows(page, 'bow aim final weight', '0.25');
  }));

test('scrubbing and stepping reach the same tick with the same pose', (t) =>
  withPage(t, [], '#file=demo:animal', async (page, engine) => {
    const poseAt = async (tick: string) => {
      await eventually(() => assert.equal(engine.last.frame?.number, tick));
      return engine.last.frame?.sessions?.[0]?.pose;
    };
    await rewind(page, engine);
    await label(page, 'Tick').fill('200');
    const scrubbed = await poseAt('200');
    await click(page, 'Step back');
    assert.notDeepEqual(await poseAt('199'), scrubbed);
    await click(page, 'Step');
    assert.deepEqual(await poseAt('200'), scrubbed);
  }));

test('a gizmo can be hidden, coloured and sized, and a bone lights up', (t) =>
  withPage(t, [], '#file=demo:robot_arm', async (page, engine) => {
    await rewind(page, engine);
    await eventually(() => assert.equal(engine.last.frame?.number, '1'));
    const reported = (
      engine.last.frame?.sessions?.[0]?.sets?.[0]?.solvers?.[0] as {
        jointAngles: { degrees: number }[];
      }
    ).jointAngles;
    await eventually(async () =>
      assert.deepEqual(
        await page.locator('.labels span').allTextContents(),
        reported.map(({ degrees }) => `${Math.round(degrees)}°`),
      ),
    );

    await click(page, 'Gizmos', 'tab');
    await changesThePicture(page, () => label(page, 'Chain links colour').fill('#ff0000'));
    await changesThePicture(page, () => label(page, 'Joint axes size').fill('2'));
    await changesThePicture(page, () => click(page, 'elbow', 'treeitem'));
    await label(page, 'Limits and angles').uncheck();
    await eventually(async () => assert.equal(await page.locator('.labels span').count(), 0));
  }));
