// The rules of undoing, merging and saving, without a browser.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Rig } from 'sinew/v1';
import { merge } from '../../tools/viewer/page/model/merge';
import { Edits, type Work, historyOf } from '../../tools/viewer/page/sources/edits';
import { type Save, questionBefore } from '../../tools/viewer/page/sources/save_rules';

const work = (hero: Rig): Work => ({ rigs: { hero } });
const weighing = (weight: number, more: Rig = {}) =>
  work({ sets: [{ name: 'a', weight }], ...more });

test('a merge keeps both sides, matches lists by name, and names what both changed', () => {
  const [a, b, c] = [{ name: 'a' }, { name: 'b' }, { name: 'c' }];
  const conflicts: string[] = [];
  const merged = merge<Rig>(
    { sets: [a, b], tags: ['x'], guard: {} },
    { sets: [{ ...a, weight: 0.5 }, b, c], tags: ['ours'] },
    { sets: [{ name: 'new' }, { ...a, active: false }], tags: ['theirs'], guard: {} },
    conflicts,
  );
  assert.deepEqual(merged, {
    sets: [{ name: 'new' }, { ...a, active: false, weight: 0.5 }, c],
    tags: ['ours'],
  });
  assert.deepEqual(conflicts, ['tags']);
});

test('an edit of what the other side removed is a conflict, either way round', () => {
  const [base, edited] = [weighing(1), weighing(0.5)];
  for (const [ours, theirs] of [
    [edited, work({})],
    [work({}), edited],
  ] as const) {
    const conflicts: string[] = [];
    assert.deepEqual(merge(base, ours, theirs, conflicts), ours);
    assert.deepEqual(conflicts, ['rigs.hero.sets']);
  }
});

test('a run of changes to one field is one step, and a new edit ends what could be redone', () => {
  const edits = new Edits(historyOf(weighing(1)));
  for (const weight of [0.9, 0.8]) edits.record(weighing(weight), 'weight');
  edits.record(weighing(0.8, { guard: {} }));
  assert.equal(edits.unsaved, 'rig');
  edits.go(-1);
  assert.deepEqual(edits.current, weighing(0.8));
  edits.go(-1);
  assert.deepEqual([edits.unsaved, edits.canGo(-1), edits.canGo(1)], [undefined, false, true]);
  edits.record(weighing(0.1), 'weight');
  assert(!edits.canGo(1));
  edits.go(-1);
  assert.deepEqual(edits.current, weighing(1));
});

test('every step is carried over to a changed file', () => {
  const edits = new Edits(historyOf(weighing(1)));
  edits.record(weighing(0.5));
  edits.rebase(weighing(1, { guard: {} }));
  assert.deepEqual([edits.current, edits.conflicts], [weighing(0.5, { guard: {} }), []]);
  edits.rebase(weighing(0.7));
  assert.deepEqual(
    [edits.current, edits.conflicts],
    [weighing(0.5), ['rigs.hero.sets["a"].weight']],
  );
  edits.go(-1);
  assert.deepEqual([edits.current, edits.conflicts], [weighing(0.7), []]);
});

test('a saved rig counts as saved however its file spells it, and its ground does not', () => {
  const edits = new Edits(historyOf(weighing(1)));
  const { rigs } = weighing(0.123456789);
  edits.record({ rigs, ground: { planes: [{}] } });
  edits.markSaved({ rigs }, true);
  edits.rebase({ rigs: { renamed: { sets: [{ name: 'a', weight: 0.12345679 }] } } });
  assert.deepEqual([edits.unsaved, edits.conflicts], ['ground', []]);
  edits.go(-1);
  assert.deepEqual(
    [edits.unsaved, edits.current.rigs],
    ['rig', { renamed: weighing(1).rigs.hero }],
  );
});

test('a save asks before it replaces anything but its own file with a sound rig', () => {
  const usual: Save = {
    path: 'hero.json',
    fingerprint: 'f',
    isOwnFile: true,
    known: [undefined, 'f'],
    conflicts: [],
    passesCheck: true,
  };
  const asks = (change: Partial<Save>) => questionBefore({ ...usual, ...change });
  assert.equal(asks({}), '');
  assert.equal(asks({ fingerprint: '', isOwnFile: false, known: [], passesCheck: false }), '');
  assert.match(asks({ fingerprint: 'g' }), /^hero.json has changed/);
  assert.match(asks({ isOwnFile: false, known: [] }), /^hero.json holds other work/);
  assert.match(asks({ conflicts: ['tags'] }), /^tags changed both/);
  assert.match(asks({ passesCheck: false }), /^The rig fails its check. Replace hero.json\?$/);
});
