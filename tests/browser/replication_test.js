// The binding of replication. The library's own tests are in tests/solvers/replication.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

import { EmbeddedScene, ReplicationDecoder, ReplicationSource, v1 } from 'sinew-client';
import { Character } from 'sinew-client/three';
import { Group, Vector3 } from 'three';

import { test } from './harness.js';

const RIG = {
  bones: [
    { name: 'shoulder' },
    { name: 'elbow', parent: 'shoulder', rest: { translation: { x: 0.3 } } },
    { name: 'wrist', parent: 'elbow', rest: { translation: { x: 0.25 } } },
  ],
  sets: [
    {
      solvers: [
        { kind: { case: 'limb', value: { root: 'shoulder', tip: 'wrist', target: 'hand' } } },
      ],
    },
  ],
};
const SCENE = { rigs: { arm: RIG }, output: { bones: v1.Output_Bones.MOVING } };
const IDS = [1n, 2n, 2n ** 64n - 1n];

const goalAt = (tick) => new Vector3(0.02 * tick + 0.3, 0.3 * Math.sin(tick / 20), 0.1);

const tickAt = (number) => ({
  spawn: number === 1 ? IDS.map((id) => ({ id, rig: 'arm' })) : [],
  updates: IDS.map((id) => ({
    id,
    root: { translation: { x: 0.02 * number } },
    targets: { hand: { position: { ...goalAt(number) } } },
  })),
});

test('the conformance stream gives its outcomes, acknowledgements and poses', async () => {
  const path = `${process.env.SINEW_ROOT}/examples/replication/version_1.jsonl`;
  const [{ setup }, ...lines] = readFileSync(path, 'utf8').trim().split('\n').map(JSON.parse);
  const decoder = await ReplicationDecoder.create(Buffer.from(setup, 'base64'));
  for (const { packet, outcome, acknowledgement, tick, poses } of lines) {
    assert.equal(decoder.receive(Buffer.from(packet, 'base64'), 0), outcome !== 'refused');
    assert.equal(Buffer.from(decoder.acknowledgement()).toString('base64'), acknowledgement);
    if (outcome !== 'taken') continue;
    const rounded = (numbers) => Array.from(numbers, (x) => Math.round(x * 1e6) / 1e6 + 0);
    const got = decoder
      .sampleAt(tick)
      .poses.map(({ id, skeleton, root, pose }) => ({
        id: `${id}`,
        skeleton,
        root: rounded(Object.values(root).flatMap(Object.values)),
        ...Object.fromEntries(Object.entries(pose).map(([part, all]) => [part, rounded(all)])),
      }));
    assert.deepEqual(got, poses);
  }
});

test('a character that is drawn by three.js is where the scene had it at that moment', async () => {
  const [scene, source] = [
    await EmbeddedScene.create(SCENE),
    await ReplicationSource.create(SCENE),
  ];
  const encoder = source.encoder();
  const decoder = await ReplicationDecoder.create(encoder.setup());
  encoder.showAllBut([2]);
  encoder.place({ y: 1.6 }, { detailDistance: 50 });
  assert.deepEqual(decoder.sample(0), { tick: 0n, fraction: 0, poses: [] });

  const arm = new Character(new Group(), decoder.skeletons[0], IDS[2]);
  for (let number = 1; number <= 120; ++number) {
    source.add(tickAt(number), scene.step(tickAt(number)));
    if (number % 3 === 1) {
      const packet = encoder.encode();
      assert.equal(encoder.encode(), undefined);
      if (number % 30 !== 10) assert(decoder.receive(packet.buffer, number / 60));
      assert(encoder.acknowledge(decoder.acknowledgement()));
    }
    const { tick, fraction, poses } = decoder.sample(number / 60);
    assert.deepEqual(
      poses.map(({ id, rig, jumped }) => [id, rig, jumped]),
      [IDS[0], IDS[2]].map((id) => [id, 'arm', number === 1]),
    );
    arm.setPose(poses[1].pose, poses[1].root);
    const wrist = arm.bone('wrist').getWorldPosition(new Vector3());
    assert(wrist.distanceTo(goalAt(Number(tick) + fraction)) < 0.01, `at tick ${number}`);
    assert(number - Number(tick) < 12);
  }
});

test("a stranger's bytes are refused without an exception, and the caller's faults throw", async () => {
  const source = await ReplicationSource.create(SCENE);
  const encoder = source.encoder();
  source.close();
  const decoder = await ReplicationDecoder.create(encoder.setup());
  for (const junk of [new Uint8Array(), new Uint8Array(20), new Uint8Array(1e6), 'text', null]) {
    assert(!decoder.receive(junk, 0) && !encoder.acknowledge(junk));
    assert.match(decoder.refusal, /^(malformed|wrong-type): packet: /);
    assert.match(encoder.refusal, /^(malformed|wrong-type): acknowledgement: /);
  }
  await assert.rejects(ReplicationDecoder.create(Uint8Array.of(1, 2)), { code: 'malformed' });
  for (const misuse of [
    () => encoder.encode(10),
    () => encoder.showOnly([-1]),
    () => encoder.place({ x: NaN }),
    () => decoder.sample(),
    () => decoder.receive(new Uint8Array(20)),
  ]) {
    assert.throws(misuse, { code: 'out-of-range' });
  }
  assert.throws(() => source.encoder(), { code: 'closed' });
});
