import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import type { Frame } from 'sinew/v1';
import {
  SINEW_ROOT,
  click,
  eventually,
  folder,
  label,
  problemsOn,
  rewind,
  scrubTo,
  shows,
  sinew,
  withPage,
} from './harness';

test('a recording plays, with the poses that it recorded', (t) => {
  const here = folder(t);
  const [scenario, recording] = [join(here, 'scenario.json'), join(here, 'run.rec')];
  const imports = [{ rig: 'hero', path: 'builtin:mannequin' }];
  const start = { spawn: [{ id: 1, rig: 'hero' }], updates: [{ id: 1, play: [{ state: 'run' }] }] };
  writeFileSync(
    scenario,
    JSON.stringify({
      imports,
      scene: { output: { bones: 'ALL' } },
      ticks: [{ ...start, repeat: 20 }],
    }),
  );
  const frames = execFileSync(sinew, ['run', scenario, '--record', recording], {
    encoding: 'utf8',
  });
  const pose = (JSON.parse(frames.trim().split('\n').at(-1) ?? '') as Frame).sessions?.[0]?.pose;
  assert(pose);
  return withPage(t, [recording], '', async (page, engine) => {
    await scrubTo(page, engine, 20);
    assert.deepEqual(engine.last.frame?.sessions?.[0]?.pose, pose);
  });
});

test('a recording that starts from a snapshot plays, with the sessions of that snapshot', async (t) => {
  const here = folder(t);
  const [scenario, recording] = [join(here, 'scenario.json'), join(here, 'late.rec')];
  const sample = join(SINEW_ROOT, 'tests/replay/samples/0.1.0/scene.snapshot');
  const restore = readFileSync(sample).toString('base64');
  writeFileSync(scenario, JSON.stringify({ ticks: [{ restore, repeat: 5 }] }));
  execFileSync(sinew, ['run', scenario, '--record', recording]);

  await withPage(t, [recording], '', async (page, engine) => {
    await rewind(page, engine);
    await label(page, 'Tick').fill('4');
    await shows(page, 'Position', '4 / 5');
    await eventually(() => assert.equal(engine.last.frame?.number, '16'));
    assert.equal(engine.last.frame?.sessions?.[0]?.id, '1');
    assert.deepEqual(await problemsOn(page), []);
    await click(page, 'Rig', 'tab');
    await page.getByText('Only a rig that a file starts with').waitFor();
  });
});
