import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { SINEW_ROOT, eventually, folder, label, shows, sinew, start, withPage } from './harness';

const arm = (tip: string) => ({
  bones: [
    { name: 'shoulder' },
    { name: 'elbow', parent: 'shoulder', rest: { translation: { x: 0.3 } } },
    { name: tip, parent: 'elbow', rest: { translation: { x: 0.3 } } },
  ],
  sets: [{ name: tip, solvers: [{ name: 'arm', limb: { root: 'shoulder', tip, target: tip } }] }],
});

const WAVE = {
  name: 'wave',
  tracks: [{ bone: 'wrist', rotation: { times: [0, 2], values: [0, 0, 0, 1, 1, 0, 0, 0] } }],
};

test('a file that does not load gives a message, each save is reloaded, and names stay text', async (t) => {
  const here = folder(t);
  const [scenario, rig] = [join(here, 'scenario.json'), join(here, 'arm.json')];
  const markup = '<img src=x onerror=alert(1)>';
  writeFileSync(scenario, '{"ticks": [');
  writeFileSync(rig, JSON.stringify(arm('wrist')));
  await withPage(t, [scenario], '', async (page) => {
    await page.getByRole('alert').filter({ hasText: 'scenario.json:1' }).waitFor();
    writeFileSync(
      scenario,
      JSON.stringify({
        imports: [{ rig: 'arm', path: 'arm.json' }],
        ticks: [{ spawn: [{ id: 1, rig: 'arm' }] }],
      }),
    );
    await page.getByRole('treeitem', { name: 'wrist' }).waitFor();
    await page.locator('#error').waitFor({ state: 'hidden' });

    writeFileSync(rig, JSON.stringify(arm(markup)));
    await page.getByRole('treeitem', { name: markup }).waitFor();
    assert.equal(await label(page, `Drag ${markup}`).textContent(), markup);
    assert.equal(await page.locator('img').count(), 0);

    writeFileSync(
      rig,
      JSON.stringify({
        bones: [
          { name: 'a', parent: 'b' },
          { name: 'b', parent: 'a' },
        ],
      }),
    );
    await eventually(async () =>
      assert.deepEqual(await page.getByRole('treeitem').allTextContents(), ['b', 'a']),
    );
    assert.notEqual(await page.locator('#problems .error').count(), 0);
  });
});

test('a live scene is shown over TLS with a token, and found again whatever becomes of it', async (t) => {
  const here = folder(t);
  const [scenario, secret] = [join(here, 'long.json'), (name: string) => join(here, name)];
  execFileSync(join(SINEW_ROOT, 'deploy/make-secrets'), [here], { stdio: 'ignore' });
  const address = `unix:${join(here, 'sinewd.sock')}`;
  const access = (token: string) => [
    ...['--server', address, '--tls-ca', secret('client/ca.crt'), '--tls-name', 'sinewd'],
    ...['--token-file', secret(`client/${token}.token`)],
  ];
  const serve = () =>
    start(t, 'sinewd', [
      ...['--listen', address, '--metrics', '127.0.0.1:0', '--store', 'none'],
      ...['--drain-delay-seconds', '0', '--drain-grace-seconds', '1'],
      ...['--tls-cert', secret('server/tls.crt'), '--tls-key', secret('server/tls.key')],
      ...['--tokens', secret('server/tokens')],
    ]);
  const write = (reach: number) => {
    const targets = { wrist: { position: { y: reach } } };
    const updates = [{ id: 7, play: [{ state: 'wave' }], updatePeriod: 60, targets }];
    const ticks = [{ spawn: [{ id: 7, rig: 'arm' }], updates, repeat: 100_000 }];
    const scene = { id: 'match', rigs: { arm: { ...arm('wrist'), clips: [WAVE] } } };
    writeFileSync(scenario, JSON.stringify({ scene, ticks }));
    // Its output is never read, so it soon waits, and the scene stays.
    const writer = spawn(sinew, ['run', scenario, ...access('read-write')], {
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const exited = once(writer, 'exit');
    const stop = async () => {
      writer.kill('SIGKILL');
      await exited;
    };
    t.after(stop);
    return stop;
  };
  const server = await serve();
  const stopWriter = write(0.4);
  await withPage(t, access('read-only'), '', async (page) => {
    await shows(page, 'wrist arm outcome', 'arrived');
    await label(page, 'Drag wrist').waitFor();
    assert(await label(page, 'wrist weight').isDisabled());
    assert.match(await label(page, 'state machine clips').innerText(), /^wave\s.* \/ 2.00 s/);
    await label(page, 'Live tick')
      .getByText(/^tick \d+, [\d.]+ s old$/)
      .waitFor();

    const complaint = page.getByRole('alert').filter({ hasText: 'Trying again' });
    server.child.kill('SIGSTOP');
    await complaint.waitFor().finally(() => server.child.kill('SIGCONT'));
    await complaint.waitFor({ state: 'hidden' });

    // The writer goes first, or it would take its scene to the next server.
    await stopWriter();
    await server.stop();
    await complaint.waitFor();
    await serve();
    write(2);
    await shows(page, 'wrist arm outcome', 'out of reach');
    await page.locator('#error').waitFor({ state: 'hidden' });
  });
});

test('an FBX is served as a GLB, with its mesh and its skin', (t) => {
  const model = join(SINEW_ROOT, 'tests/fuzz/seeds/importers/leg.fbx');
  return withPage(t, [model], '', async (page) => {
    await page.getByRole('treeitem', { name: 'ankle' }).waitFor();
    const address = new URL('api/model', page.url());
    address.search = String(new URLSearchParams({ file: model, rig: 'leg' }));
    const glb = await (await page.request.get(String(address))).body();
    const json = glb.toString('utf8', 20, 20 + glb.readUInt32LE(12));
    const { nodes } = JSON.parse(json) as { nodes: { mesh?: number; skin?: number }[] };
    assert.ok(nodes.some(({ mesh, skin }) => mesh === 0 && skin === 0));
    assert.deepEqual(await page.locator('#problems .error, #error:visible').allTextContents(), []);
  });
});
