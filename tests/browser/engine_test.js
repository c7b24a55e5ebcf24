// The WebAssembly engine in Node.js, beside the native one.
import assert from 'node:assert/strict';

import { EmbeddedScene, Predictor, importRig, loadEngine, v1 } from 'sinew-client';

import { connectTo, openScene, startServer, test } from './harness.js';
import { ARM, EVERYTHING, assertEverythingsFrames, stepAll } from './scenarios.js';

test('a load that failed can be tried again', async () => {
  await assert.rejects(loadEngine(Uint8Array.of(1, 2, 3)), WebAssembly.CompileError);
  await loadEngine();
});

test('the pinned recording gives the native frames, with a rollback at every tick', async () => {
  const scene = await EmbeddedScene.create(EVERYTHING.scene);
  const checkpoint = scene.save();
  const frames = EVERYTHING.ticks.map((tick) => {
    scene.save(checkpoint);
    scene.step({ dt: 0.5 });
    scene.rollBack(checkpoint);
    return scene.step(tick);
  });
  await assertEverythingsFrames(frames);
});

test('a scene goes from WebAssembly to a server, and back', async (t) => {
  const client = await connectTo(t, await startServer(t));
  const { scene: description, ticks } = EVERYTHING;
  const first = await EmbeddedScene.create(description);
  const frames = await stepAll(first, ticks.slice(0, 12));
  await client.restore('moved', first.snapshot());
  frames.push(
    ...(await stepAll(
      client,
      ticks.slice(12, 24).map((tick) => ({ ...tick, scene: 'moved' })),
    )),
  );
  const last = await EmbeddedScene.restore((await client.snapshot('moved')).snapshot);
  await assertEverythingsFrames([...frames, ...(await stepAll(last, ticks.slice(24)))]);
});

test('a scene is inspected, and shot at', async () => {
  const rig = await importRig('builtin:mannequin', { rig: { hitboxes: { humanoid: {} } } });
  const scene = await EmbeddedScene.create({ rigs: { rig }, history: { ticks: 4 } });
  scene.step({ spawn: [{ id: 7n, rig: 'rig' }] });
  const head = scene.inspect({ output: { world: ['head'] } }).sessions[0].world.head.translation;
  const rays = [{ origin: { y: head.y + 0.08, z: 5 }, direction: { z: -1 } }];
  const [hit] = scene.raycast({ rays }).rays;
  assert.deepEqual([hit.session, hit.hitbox], [7n, 'head']);
});

test('mistakes are errors with codes, and the scene goes on', async () => {
  const broken = { rigs: { arm: { bones: [{ name: 'a', parent: 'b' }] } } };
  await assert.rejects(EmbeddedScene.create(broken), {
    status: 'INVALID_ARGUMENT',
    code: 'unknown-bone',
  });
  await assert.rejects(EmbeddedScene.create(ARM.scene, { sessions: 9, bones: 2 }), {
    code: 'limit-exceeded',
  });
  await assert.rejects(EmbeddedScene.create(ARM.scene, { bone: 2 }), /bone/);
  await assert.rejects(EmbeddedScene.create(ARM.scene, { bones: 0.5 }), { code: 'out-of-range' });
  await assert.rejects(EmbeddedScene.restore(Uint8Array.of(1)), { code: /^snapshot-/ });

  const [scene, other] = [await EmbeddedScene.create(ARM.scene), await EmbeddedScene.create({})];
  const checkpoint = other.save();
  assert.throws(() => scene.step({ number: 5n }), { status: 'FAILED_PRECONDITION' });
  assert.throws(() => scene.step({ despawn: [-1n] }), { code: 'malformed' });
  assert.throws(() => scene.rollBack(checkpoint), { name: 'SinewError' });
  assert.throws(() => scene.rollBack({}), { code: 'wrong-type' });
  assert.equal(scene.step().number, 1n);
  for (const closable of [checkpoint, checkpoint, scene, scene]) closable.close();
  assert.throws(() => other.rollBack(checkpoint), { code: 'closed' });
  assert.throws(() => scene.step(), { code: 'closed' });
});

test('a client that joins late and misses a shove comes to agree with the server', async (t) => {
  const sets = [{ solvers: [{ humanoid: { grounding: { footLock: {} } } }] }];
  const rig = await importRig('builtin:mannequin', { rig: { sets } });
  const ground = { planes: [{ normal: { x: 0.2, y: 1 } }] };
  const description = {
    rigs: { rig },
    ground,
    output: { bones: v1.Output_Bones.NONE, checksum: true, state: true },
  };
  const { scene: server } = await openScene(t, [await startServer(t)], description);
  const predictor = new Predictor(await EmbeddedScene.create(description));
  const [JOINS, SHOVE, LAG] = [10, 40, 6];

  const spawn = [{ id: 1n, rig: 'rig' }];
  const tickAt = (n, ...more) => ({
    number: BigInt(n),
    updates: [{ id: 1n, root: { translation: { z: n / 50 } }, standOnGround: true }, ...more],
  });
  const play = (state) => ({ id: 1n, play: [{ state }] });
  const frames = [await server.step({ ...tickAt(1, play('walk')), spawn })];
  const repairs = [];
  for (let n = 2; n <= 70; ++n) {
    frames.push(await server.step(n === SHOVE ? tickAt(n, play('run')) : tickAt(n)));
    if (n >= JOINS) predictor.step({ ...tickAt(n), spawn: n === JOINS ? spawn : [] });
    if (n < JOINS + LAG) continue;
    const verdict = predictor.confirm(frames[n - LAG - 1]);
    if (verdict !== 'agreed') repairs.push([n - LAG, verdict]);
    const knows = n < SHOVE || n >= SHOVE + LAG;
    assert.equal(predictor.frame.checksum === frames.at(-1).checksum, knows, `tick ${n}`);
  }
  assert.deepEqual(
    repairs,
    [JOINS, SHOVE].map((n) => [n, 'repaired']),
  );

  const state = frames.at(-1).sessions[0].state.slice(0, 30);
  assert.throws(() => predictor.confirm({ number: 68n, sessions: [{ id: 1n, state }] }), {
    code: 'snapshot-cut-off',
  });
  assert.equal(predictor.step(tickAt(71)).checksum, (await server.step(tickAt(71))).checksum);
});
