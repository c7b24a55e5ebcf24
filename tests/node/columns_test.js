import assert from 'node:assert/strict';

import { packRotations, readColumn, toColumn, unpackRotations, v1 } from 'sinew-client';

import { connectTo, openScene, startServer, test } from './harness.js';
import { ARM } from './scenarios.js';

const { FLOAT32, SMALLEST_THREE_32, SMALLEST_THREE_48 } = v1.RotationFormat;
const ALL = { form: v1.Output_Form.BLOCKS, bones: v1.Output_Bones.ALL };
const idsUpTo = (count) => BigUint64Array.from({ length: count }, (_, i) => BigInt(i + 1));

test('a column reads the same at any alignment', () => {
  const numbers = Float64Array.of(1.5, -0, 1e300);
  for (let offset = 0; offset < 8; ++offset) {
    const column = Buffer.alloc(40).subarray(offset, offset + 24);
    column.set(toColumn(numbers));
    assert.deepEqual(readColumn(Float64Array, column), numbers);
  }
  assert.deepEqual(readColumn(Float64Array, toColumn(numbers.subarray(1))), numbers.slice(1));
});

test('what is not a whole column is refused', () => {
  assert.throws(() => toColumn([1, 2]), { code: 'wrong-type' });
  assert.throws(() => readColumn(Float64Array, new Uint8Array(12)), { code: 'wrong-length' });
  assert.throws(() => packRotations(new Float32Array(5), FLOAT32), { code: 'wrong-length' });
  assert.throws(() => unpackRotations(new Uint8Array(4), SMALLEST_THREE_48), /multiple of 6/);
});

test('what is no rotation is not packed as one', () => {
  for (const w of [NaN, 0, 2]) {
    const rotations = Float32Array.of(0, 0, 0, 1, 0, 0, 0, w);
    assert.throws(() => packRotations(rotations, SMALLEST_THREE_32), /out-of-range: rotations\[1]/);
  }
  assert.throws(() => packRotations(Float64Array.of(0, 0, 0, 1), FLOAT32), { code: 'wrong-type' });
  assert.throws(() => unpackRotations(new Uint8Array(6), 99), { code: 'unknown-enum' });
});

test('large columns, which are encoded apart, arrive with all that is around them', async (t) => {
  const count = 1000;
  const ids = toColumn(idsUpTo(count));
  const hands = Float64Array.from({ length: 3 * count }, (_, i) => 0.1 + i / 20_000);
  const targets = [{ slot: 'hand', positions: toColumn(hands) }];
  const scene = { id: 'a', rigs: ARM.scene.rigs, output: { ...ALL, checksum: true } };
  const blocks = [
    { spawn: 'arm', ids, targets },
    { spawn: 'arm', ids: toColumn(BigUint64Array.of(5000n)) },
  ];
  const client = await connectTo(t, await startServer(t));
  // A scenario's ticks are encoded by the library alone.
  const [expected] = (await client.solve({ scene, ticks: [{ dt: 0.5, blocks }] })).frames;
  assert.deepEqual(expected.problems, []);
  assert.deepEqual(await client.step({ open: scene, dt: 0.5, blocks }), expected);
});

test('ids keep all 64 bits, and a tick is copied as it is sent', async (t) => {
  const { scene } = await openScene(t, [await startServer(t)], {
    rigs: ARM.scene.rigs,
    output: ALL,
  });
  const expected = BigUint64Array.of(2n ** 53n + 1n, 2n ** 64n - 1n);
  const ids = expected.slice();
  const answer = scene.step({ blocks: [{ spawn: 'arm', ids: toColumn(ids) }] });
  ids.fill(0n);
  assert.deepEqual(readColumn(BigUint64Array, (await answer).blocks[0].ids), expected);
});

test("ticks and frames may pass gRPC's usual 4 MiB", async (t) => {
  const stream = (await connectTo(t, await startServer(t))).openStream();
  const count = 1400;
  const bones = Array.from({ length: 256 }, (_, i) => ({ name: `bone${i}` }));
  const translations = toColumn(new Float32Array(count * bones.length * 3).fill(0.25));
  assert.ok(translations.length > 4 << 20);
  const frame = await stream.step({
    open: { id: 'large', rigs: { heap: { bones } }, output: ALL },
    blocks: [{ spawn: 'heap', ids: toColumn(idsUpTo(count)), translations }],
  });
  assert.equal(Buffer.compare(frame.blocks[0].translations, translations), 0);
  await stream.close();
});

for (const format of [SMALLEST_THREE_32, SMALLEST_THREE_48]) {
  test(`${v1.RotationFormat[format]} is packed and unpacked as the server does it`, async (t) => {
    const special = [0, 0, 0, 1, 0, 0, 0, -1, 0.5, -0.5, 0.5, -0.5, -0.5, 0.5, 0.5, 0.5];
    const spread = Array.from({ length: 20_000 }, (_, row) => {
      const parts = [1, 2, 3, 5].map((i) => Math.sin(row * Math.sqrt(i) + i));
      return parts.map((part) => part / Math.hypot(...parts));
    });
    const rotations = Float32Array.from([...special, ...spread.flat()]);
    const client = await connectTo(t, await startServer(t));
    const ids = toColumn(idsUpTo(rotations.length / 4));
    const open = { id: 'spin', rigs: { top: { bones: [{ name: 'only' }] } }, output: ALL };
    await client.step({ open, blocks: [{ spawn: 'top', ids }] });
    const echo = async (column, rotationFormat) => {
      const blocks = [{ ids, rotations: column, rotationFormat }];
      const frame = await client.step({ scene: 'spin', blocks });
      return unpackRotations(frame.blocks[0].rotations, FLOAT32);
    };

    const floats = await echo(packRotations(rotations, FLOAT32), FLOAT32);
    const look = await client.inspectScene('spin', { ...ALL, rotationFormat: format });
    const packed = packRotations(floats, format);
    assert.equal(Buffer.compare(packed, look.blocks[0].rotations), 0);

    const unpacked = unpackRotations(packed, format);
    assert.deepEqual([...unpacked.subarray(0, 8)], [0, 0, 0, 1, 0, 0, 0, 1]);
    const [ours, theirs] = [await echo(toColumn(unpacked), FLOAT32), await echo(packed, format)];
    assert.equal(Buffer.compare(toColumn(ours), toColumn(theirs)), 0);
  });
}
