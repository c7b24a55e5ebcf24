// Controls that once misled, or did nothing.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { click, eventually, folder, label, problemsOn, scrubTo, shows, withPage } from './harness';

const ROBOT = `<robot name="mast"><link name="base"/><link name="arm"/><link name="tool"/>
  <joint name="a" type="continuous"><parent link="base"/><child link="arm"/><origin xyz="0 0 1"/></joint>
  <joint name="b" type="fixed"><parent link="arm"/><child link="tool"/><origin xyz="0 0 1"/></joint>
</robot>`;

test('a Z-up robot stands upright, at the scale that is given', (t) => {
  const file = join(folder(t), 'mast.urdf');
  writeFileSync(file, ROBOT);
  return withPage(t, [file, '--scale', '0.5'], '', async (page, engine) => {
    for (const bone of ['arm', 'tool']) {
      await click(page, bone, 'treeitem');
      await click(page, 'Chain');
      await label(page, `Drag ${bone} target`).waitFor();
    }
    const low = await label(page, 'Drag arm target').boundingBox();
    const high = await label(page, 'Drag tool target').boundingBox();
    assert(low && high && low.y - high.y > 50 && Math.abs(low.x - high.x) < 5);
    assert(Math.abs(engine.positionOf('tool').z - 1) < 1e-3);
  });
});

test('the panels and the bar keep what they were given, and say what they refuse', (t) => {
  const file = join(folder(t), 'reach.json');
  const limb = { role: 'leftArm', target: 'hand' };
  const hero = {
    joints: [{ bone: 'head', hinge: 'X', limit: { minDegrees: -20, maxDegrees: 20 } }],
    sets: [{ name: 'reach', fadeInSeconds: 5, solvers: [{ limb }] }],
  };
  const update = { id: 1, targets: { hand: { position: { x: 0.3, y: 1, z: 0.3 } } } };
  writeFileSync(
    file,
    JSON.stringify({
      imports: [{ rig: 'hero', path: 'builtin:mannequin', clips: ['idle', 'walk'] }],
      scene: { rigs: { hero } },
      ticks: [{ spawn: [{ id: 1, rig: 'hero' }], updates: [update], repeat: 90_000 }],
    }),
  );
  return withPage(t, [file], '', async (page, engine) => {
    const bar = page.locator('#playback');
    await scrubTo(page, engine, 5);
    assert(((await label(page, 'Tick').boundingBox())?.width ?? 0) > 100);

    await label(page, 'Drag hand').click();
    await label(page, 'reach weight').fill('2');
    const complaint = (box: HTMLInputElement) => box.validationMessage;
    assert.match(await label(page, 'reach weight').evaluate(complaint), /1/);
    assert(await engine.isAtRest());
    assert.equal(engine.last.frame?.number, '5');
    assert(await bar.getByText('Undo my inputs').isDisabled());

    await click(page, 'Step');
    await shows(page, 'Position', '6 / 90000');
    await page.keyboard.press('Space');
    await bar.getByText('Pause').waitFor();

    await label(page, 'state machine state').selectOption('walk');
    await click(page, 'Rig', 'tab');
    await page.getByRole('button', { name: 'Remove sets[0]', exact: true }).click();
    await eventually(async () => assert.match(String(await problemsOn(page)), /hand/));
    await click(page, 'Undo');
    await eventually(async () => assert.deepEqual(await problemsOn(page), []));
    assert.equal(await label(page, 'state machine state').inputValue(), 'walk');
    await click(page, 'Pause');

    await click(page, 'head', 'treeitem');
    await page.locator('summary', { hasText: 'joint · head' }).click();
    await page.locator('details details summary', { hasText: 'limit' }).click();
    const [own, listed] = ['joint', 'joints[0]'].map((at) => label(page, `${at}.limit.maxDegrees`));
    await own?.fill('30');
    assert.equal(await listed?.inputValue(), '30');
    await listed?.fill('40');
    assert.equal(await own?.inputValue(), '40');

    await click(page, 'Gizmos', 'tab');
    await label(page, 'Full reach').uncheck();
    await page.reload();
    assert(!(await label(page, 'Full reach').isChecked()));
  });
});
