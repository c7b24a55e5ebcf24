import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  SINEW_ROOT,
  eventually,
  folder,
  label,
  problemsOn,
  rewind,
  shows,
  sinew,
  withPage,
} from './harness';

test('a recording that starts from a snapshot plays, with the sessions of that snapshot', async (t) => {
  const here = folder(t);
  const [scenario, recording] = [join(here, 'scenario.json'), join(here, 'late.rec')];
  const sample = join(SINEW_ROOT, 'tests/replay/samples/0.1.0/scene.snapshot');
  const restore = readFileSync(sample).toString('base64');
  writeFileSync(scenario, JSON.stringify({ ticks: [{ restore, repeat: 5 }] }));
  execFileSync(sinew, ['run', scenario, '--record', recording]);

  await withPage(t, [recording], '', async (page, engine) => {
    await rewind(page);
    await label(page, 'Tick').fill('4');
    await shows(page, 'Position', '4 / 5');
    await eventually(() => assert.equal(engine.last.frame?.number, '16'));
    assert.equal(engine.last.frame?.sessions?.[0]?.id, '1');
    assert.deepEqual(await problemsOn(page), []);
  });
});
