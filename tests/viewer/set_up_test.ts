import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Rig, Scenario } from 'sinew/v1';
import { point } from './engine_tap';
import {
  SINEW_ROOT,
  click,
  eventually,
  folder,
  label,
  problemsOn,
  shows,
  sinew,
  withPage,
} from './harness';

const asset = (name: string) => join(SINEW_ROOT, '../shared/assets', name);
const rogue = asset('Rogue.glb');

test(
  'the rogue is set up by clicks, steered up stairs, saved and exported',
  { skip: !existsSync(rogue) && `no ${rogue}` },
  async (t) => {
    const here = folder(t);
    const [saved, scenario] = [join(here, 'hero.json'), join(here, 'hero.scenario.json')];
    await withPage(t, [rogue, '-o', saved], '', async (page, engine) => {
      const session = () => engine.last.frame?.sessions?.[0] ?? {};
      await click(page, 'Set up', 'tab');
      await click(page, 'Feet on the ground');
      await eventually(() => {
        assert.equal(engine.ground?.planes?.length, 1);
        assert(session().sets);
        assert.doesNotMatch(JSON.stringify(session().sets), /for the ground/);
      });
      for (const name of ['Look', 'Hands', 'Guard', 'Hitboxes']) await click(page, name);
      await eventually(() => {
        assert(engine.rig.guard && session().hitboxes?.length);
        assert(engine.positionOf('wrist.l').distanceTo(engine.target('leftHand')) < 0.005);
        assert(engine.target('look').z > 0.5);
      });

      await label(page, 'Add clips…').setInputFiles(asset('walk.bvh'));
      await page.getByText('Added walk').waitFor();
      // Any meshes without a skin can be ground.
      await label(page, 'Level…').setInputFiles(asset('InterpolationTest.glb'));
      await eventually(() => assert.equal(engine.ground?.meshes?.[0]?.name, 'InterpolationTest'));
      await click(page, 'Stairs');
      await click(page, 'Locomotion');
      await eventually(() => assert(session().playing));

      // The camera starts ahead of the character, so toward the camera is up the stairs.
      await page.keyboard.down('KeyS');
      await eventually(() => assert(point(session().root?.translation).y > 0.15));
      await page.keyboard.up('KeyS');
      await click(page, 'Pause');
      assert.deepEqual(await problemsOn(page), []);

      await click(page, 'Save rig as JSON');
      await shows(page, 'Edits', 'Unsaved ground');
      await click(page, 'Save scenario');
      await page.getByText(`Saved ${scenario}`).waitFor();
      await shows(page, 'Edits', '');
      const [take] = await Promise.all([
        page.waitForEvent('download'),
        click(page, 'Export as GLB'),
      ]);
      const glb = readFileSync(await take.path());
      const json = glb.toString('utf8', 20, 20 + glb.readUInt32LE(12));
      const { meshes, animations } = JSON.parse(json) as Record<string, unknown[]>;
      assert(meshes?.length && animations?.length === 1);
    });

    const rig = JSON.parse(readFileSync(saved, 'utf8')) as Rig;
    assert.equal(rig.clips?.filter(({ tracks }) => tracks).at(-1)?.name, 'walk');
    assert((JSON.parse(readFileSync(scenario, 'utf8')) as Scenario).scene?.ground?.meshes);
    const explained = execFileSync(sinew, ['explain', scenario], { encoding: 'utf8' });
    assert.match(explained, /set "body": acting/);
  },
);
