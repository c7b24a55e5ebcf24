import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Page } from 'playwright-core';
import {
  changesThePicture,
  click,
  drag,
  eventually,
  widget,
  label,
  scrubTo,
  withPage,
} from './harness';

const labelled = (page: Page, text: RegExp) =>
  page.locator('.labels span').filter({ hasText: text }).waitFor();

test('a cheat is listed, marked and corrected, until the guard is off', (t) =>
  withPage(t, [], '#file=demo:cheat', async (page, engine) => {
    const lists = (...lines: string[]) =>
      eventually(async () =>
        assert.deepEqual(
          await label(page, 'Violations found').locator('span').allTextContents(),
          lines,
        ),
      );
    const forearm = () =>
      engine.positionOf('rightHand').distanceTo(engine.positionOf('rightLowerArm'));
    await scrubTo(page, engine, 2);
    await lists();
    const honest = forearm();

    await widget(page, 'forearm').fill('1.5');
    await lists('rightHand: stretch');
    await labelled(page, /^stretch$/);
    await engine.catchUp();
    assert(forearm() < 1.06 * honest);
    await widget(page, 'knee').fill('-60');
    await lists('rightHand: stretch', 'leftLowerLeg: joint');
    await label(page, 'guarded').uncheck();
    await lists();
    await engine.catchUp();
    assert(forearm() > 1.49 * honest);
    await widget(page, 'scripted').click();
    await eventually(() => assert(forearm() < 1.01 * honest));
  }));

test('a late shot hits only if it is rewound', (t) =>
  withPage(t, [], '#file=demo:rewind', async (page, engine) => {
    await scrubTo(page, engine, 40);
    await labelled(page, /^hit \w+ of 1$/);
    assert(engine.last.frame?.rays?.[0]?.shown?.[0]?.hitboxes?.length);
    await drag(page, 'target', 0, -90);
    await labelled(page, /^miss$/);
    await click(page, 'Undo my inputs');
    await labelled(page, /^hit /);
    await widget(page, 'ticks back').fill('0');
    await labelled(page, /^miss$/);
    await widget(page, 'ticks back').fill('30');
    await eventually(() => assert.equal(engine.last.inputs?.rays?.[0]?.tick, '10'));
    assert.equal(engine.last.frame?.rays?.[0]?.outcome, 'MISS');

    await click(page, 'Gizmos', 'tab');
    await changesThePicture(page, () => label(page, 'Hitboxes').uncheck());
  }));
