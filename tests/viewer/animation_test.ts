import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Rig } from 'sinew/v1';
import type { EngineTap } from './engine_tap';
import {
  SINEW_ROOT,
  click,
  drag,
  eventually,
  widget,
  label,
  problemsOn,
  rewind,
  scrubTo,
  shows,
  withPage,
} from './harness';

const fox = join(SINEW_ROOT, '../shared/assets/Fox.glb');

const statesOf = (engine: EngineTap, session = 0) =>
  engine.last.frame?.sessions?.[session]?.playing?.map(({ state }) => state);

test("the crossbow's controls steer the muzzle of one guard, and not the other's", (t) =>
  withPage(t, [], '#file=demo:crossbow', async (page, engine) => {
    const pitchOf = (session: number) =>
      engine.last.frame?.sessions?.[session]?.sets?.[0]?.solvers?.[0]?.pitchDegrees ?? NaN;
    const pitches = (least: number, most: number) =>
      eventually(() => assert(pitchOf(0) >= least && pitchOf(0) <= most, `${pitchOf(0)}`));
    await scrubTo(page, engine, 130);

    await widget(page, 'target pitch').fill('-60');
    await pitches(-45.1, -44.9);
    assert(Math.abs(pitchOf(1)) < 1);
    await eventually(async () => assert(!(await widget(page, 'target sweeps').isChecked())));
    await widget(page, 'pitch limit').fill('30');
    await pitches(-30.1, -29.9);
    await widget(page, 'strength').fill('0.5');
    await pitches(-20, -10);
    await widget(page, 'IK').uncheck();
    await pitches(-1, 1);
    await widget(page, 'IK').check();
    await drag(page, 'target', 0, -200);
    await pitches(2, 20);

    await widget(page, 'attack speed').fill('1.2');
    await eventually(() => assert.deepEqual(statesOf(engine), ['idle']));
    await widget(page, 'attack speed').fill('0.1');
    await eventually(() => assert.deepEqual(statesOf(engine), ['attack']));
    await widget(page, 'auto attack').uncheck();
    await eventually(() => assert.deepEqual(statesOf(engine), ['idle']));
    await click(page, 'Attack');
    await scrubTo(page, engine, 600);
    assert.deepEqual(statesOf(engine, 1), ['attack']);
    await shows(page, 'aim final weight', '0.50');
    await click(page, 'Undo my inputs');
    await eventually(async () =>
      assert.equal(await widget(page, 'pitch limit').inputValue(), '45'),
    );
  }));

test('speed blends the gaits, a layer leans, and another attacks', (t) =>
  withPage(t, [], '#file=demo:layers', async (page, engine) => {
    const gaits = () => label(page, 'state machine clips').locator('span').allTextContents();
    await scrubTo(page, engine, 10);
    await eventually(async () => assert.deepEqual(await gaits(), ['move · walk']));
    await widget(page, 'speed').fill('2');
    await eventually(async () => assert.deepEqual(await gaits(), ['move · walk', 'move · run']));

    await engine.catchUp();
    const [head, foot] = [engine.positionOf('head'), engine.positionOf('leftFoot')];
    await widget(page, 'lean').fill('1');
    await shows(page, 'lean playing weight', '1.00');
    await engine.catchUp();
    assert(Math.abs(engine.positionOf('head').x - head.x) > 0.08);
    assert(engine.positionOf('leftFoot').distanceTo(foot) < 1e-6);
    await label(page, 'lean weight').fill('0.5');
    await shows(page, 'lean playing weight', '0.50');

    // Between two of the scenario's own attacks.
    await scrubTo(page, engine, 200);
    await shows(page, 'upper body playing weight', '0.00');
    await click(page, 'Attack');
    await scrubTo(page, engine, 250);
    await shows(page, 'upper body playing weight', '1.00');
    await click(page, 'Undo my inputs');
    await shows(page, 'upper body playing weight', '0.00');
  }));

test('the station opens and plays without a problem', (t) =>
  withPage(t, [], '#file=demo:station', async (page, engine) => {
    await scrubTo(page, engine, 3);
    assert.equal(Number(engine.last.info?.sessionCount), 2000);
    assert.deepEqual(await problemsOn(page), []);
  }));

test('all of a crowd is drawn, at four levels, and its target can be stopped', (t) =>
  withPage(t, [], '#file=demo:crowd', async (page, engine) => {
    const counts = async () =>
      (await page.locator('#legend li').allTextContents()).map((line) =>
        Number(line.split(': ')[1]),
      );
    await scrubTo(page, engine, 3);
    // Most were not due on this tick.
    await eventually(async () =>
      assert.equal(
        (await counts()).reduce((a, b) => a + b, 0),
        2000,
      ),
    );
    const levels = await counts();
    assert(levels.length === 4 && levels.every((count) => count > 30), levels.join());

    const targetAt = async (tick: number) => {
      await scrubTo(page, engine, tick);
      return engine.last.inputs?.entities?.target?.translation;
    };
    await widget(page, 'target flies').dispatchEvent('click');
    const stopped = await targetAt(4);
    assert(stopped);
    assert.deepEqual(await targetAt(5), stopped);
  }));

test(
  "a model's clips play, and their keys go to its saved rig but not to the page",
  { skip: !existsSync(fox) && `no ${fox}` },
  (t) =>
    withPage(t, [fox], '', async (page, engine) => {
      await rewind(page, engine);
      await eventually(() => assert.equal(engine.last.frame?.number, '1'));
      const atRest = engine.positionOf('b_Head_05');
      await label(page, 'state machine state').selectOption('Run');
      await shows(page, 'state machine playing weight', '1.00');
      await engine.catchUp();
      assert.deepEqual(statesOf(engine), ['Run']);
      assert(engine.positionOf('b_Head_05').distanceTo(atRest) > 1);
      assert.deepEqual(Object.keys(engine.rig.clips?.[0] ?? {}), ['name', 'seconds']);
      await click(page, 'Stop state machine');
      await shows(page, 'state machine playing weight', '0.00');

      await click(page, 'Rig', 'tab');
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        click(page, 'Save rig as JSON'),
      ]);
      const { clips = [] } = JSON.parse(readFileSync(await download.path(), 'utf8')) as Rig;
      assert.deepEqual(
        clips.map((clip) => 'tracks' in clip),
        [true, true, true],
      );
    }),
);
