// The predictor's bookkeeping, on a scene whose sessions are running sums. tests/browser has the engine.
import assert from 'node:assert/strict';

import { create } from '@bufbuild/protobuf';
import { Predictor, toColumn, v1 } from 'sinew-client';

import { test } from './harness.js';

/** Each update adds its `level` to its session, whose checksum and state are that sum. */
class Sums {
  now = { number: 0n, sums: new Map() };
  steps = 0;
  checkpoints = 0;

  step({ number, despawn = [], updates = [] }) {
    assert(!number);
    ++this.steps;
    const { sums } = this.now;
    const problems = [];
    for (const id of despawn) sums.delete(id);
    for (const [i, { id, restore, level = 0 }] of updates.entries()) {
      if (restore?.length > 1) problems.push({ code: 'conflict', path: `updates[${i}].restore` });
      else sums.set(id, (restore?.[0] ?? sums.get(id) ?? 1) + level);
    }
    const sessions = [...sums]
      .filter(([id]) => updates.some((update) => update.id === id))
      .map(([id, sum]) => ({ id, checksum: BigInt(sum), state: Uint8Array.of(sum) }));
    const checksum = sessions.reduce((all, one) => all + one.checksum, 0n);
    return create(v1.FrameSchema, { number: ++this.now.number, sessions, checksum, problems });
  }

  save(into = (++this.checkpoints, { close: () => --this.checkpoints })) {
    return Object.assign(into, { then: structuredClone(this.now) });
  }

  rollBack({ then }) {
    this.now = structuredClone(then);
  }
}

const add = (level, id = 1n) => ({ updates: [{ id, level }] });
const said = (number, sum, withState = true) => ({
  number,
  sessions: [{ id: 1n, checksum: BigInt(sum), state: withState ? Uint8Array.of(sum) : undefined }],
});

function predict(count, options) {
  const scene = new Sums();
  const predictor = new Predictor(scene, options);
  for (let i = 0; i < count; ++i) predictor.step(add(1));
  return { scene, predictor };
}

test('a right prediction is never stepped again', () => {
  const { scene, predictor } = predict(5);
  const column = (value) => toColumn(BigUint64Array.of(value));
  assert.equal(predictor.confirm(said(2n, 3)), 'agreed');
  assert.equal(predictor.confirm({ number: 3n, checksum: 4n }), 'agreed');
  assert.equal(predictor.confirm({ number: 3n, checksum: 9n }), 'diverged');
  assert.equal(
    predictor.confirm({ number: 3n, blocks: [{ ids: column(1n), checksums: column(9n) }] }),
    'diverged',
  );
  assert.equal(predictor.confirm({ number: 3n, sessions: [{ id: 8n, checksum: 9n }] }), 'agreed');
  assert.equal(predictor.confirm(said(2n, 9, false)), 'diverged');
  assert.equal(scene.steps, 5);
});

test('a state repairs its tick once, and the later ticks follow from it', () => {
  const { scene, predictor } = predict(5);
  assert.equal(predictor.confirm(said(2n, 50)), 'repaired');
  assert.deepEqual([predictor.frame.number, predictor.frame.checksum], [5n, 53n]);
  assert.equal(predictor.confirm(said(2n, 50)), 'agreed');
  assert.equal(predictor.confirm(said(4n, 52)), 'agreed');
  assert.equal(scene.steps, 8);

  assert.equal(predictor.confirm(said(1n, 20)), 'repaired');
  assert.equal(predictor.frame.checksum, 53n, 'the later state outweighs one that came late');
  assert.equal(predictor.confirm(said(5n, 70)), 'repaired');
  assert.equal(predictor.step(add(1)).checksum, 71n);
});

test('a state that the scene refuses changes nothing', () => {
  const { predictor } = predict(5);
  for (const number of [2n, 5n]) {
    const report = { number, sessions: [{ id: 1n, state: Uint8Array.of(1, 2) }] };
    assert.throws(() => predictor.confirm(report), { code: 'conflict' });
  }
  assert.equal(predictor.confirm(said(4n, 5)), 'agreed');
  assert.equal(predictor.step(add(1)).checksum, 7n);
});

test('a session that frames leave out keeps its checksum, until it is despawned', () => {
  const { predictor } = predict(1);
  predictor.step(add(1, 2n));
  predictor.step({ despawn: [1n] });
  assert.equal(predictor.confirm(said(2n, 9, false)), 'diverged');
  assert.equal(predictor.confirm(said(2n, 9)), 'repaired');
  assert.deepEqual(predictor.frame.sessions, []);
  assert.equal(predictor.confirm(said(3n, 30)), 'agreed');
});

test('a wrong guess is rewritten, from a copy of the tick', () => {
  const { predictor } = predict(0);
  const tick = add(1);
  for (let i = 0; i < 4; ++i, ++tick.updates[0].level) predictor.step(tick);
  assert.equal(predictor.rewrite(2n, (old) => (old.number === 3n ? add(30) : old)).checksum, 38n);
  assert.equal(predictor.confirm(said(3n, 34)), 'agreed');
  assert.throws(() => predictor.rewrite(5n, (old) => old), { code: 'out-of-range' });
});

test("its numbers are the server's, and its history is bounded", () => {
  const { scene, predictor } = predict(0, { historyTicks: 3 });
  assert.equal(predictor.step({ ...add(1), number: 501n }).number, 501n);
  assert.throws(() => predictor.step({ number: 503n }), { code: 'out-of-range' });
  for (let i = 0; i < 9; ++i) predictor.step(add(1));
  const verdicts = [507n, 508n, 511n].map((number) => predictor.confirm(said(number, 9)));
  assert.deepEqual(verdicts, ['too-old', 'agreed', 'too-new']);
  assert.equal(scene.checkpoints, 4);
  predictor.close();
  assert.equal(scene.checkpoints, 0);
});

test('a report that cannot be compared is an error, and no agreement', () => {
  const { predictor } = predict(2);
  assert.throws(() => predictor.confirm({ number: 1n }), { code: 'no-checksum' });
  assert.throws(() => predictor.confirm({ number: 1n, sessions: [{ id: '1', checksum: 9n }] }), {
    code: 'wrong-type',
  });
  assert.throws(() => new Predictor(new Sums(), { history: 3 }), { code: 'unknown-field' });
});
