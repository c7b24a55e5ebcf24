// What the page works out by itself, without a browser.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Rig } from 'sinew/v1';
import { type SolverKind, addSolver } from '../../tools/viewer/page/model/authoring';
import { course } from '../../tools/viewer/page/model/courses';
import { X, Z } from '../../tools/viewer/page/model/geometry';
import { whyHeld } from '../../tools/viewer/page/model/hold';
import { LabelLayout } from '../../tools/viewer/page/scene/label_layout';

/** Each line is a run of bones, from a parent down. */
function rigOf(lines: string[], more: Rig = {}): Rig {
  const bones = lines.flatMap((line, n) =>
    line
      .split(' ')
      .map((name, i, names) => ({ name, parent: names[i - 1] }))
      .slice(n > 0 ? 1 : 0),
  );
  return { bones, ...more };
}

function added(rig: Rig, kind: SolverKind, tip: string) {
  const { set } = addSolver(rig, kind, '', tip, []);
  return rig.sets?.[set]?.solvers?.[0] ?? {};
}

test('an automatic chain stops below the bone that its limb branches from', () => {
  const fox = rigOf(['root hip tail1 tail2 tail3', 'hip thigh shin paw', 'thigh twist']);
  assert.equal(added(fox, 'chain', 'tail3').chain?.root, 'tail1');
  assert.equal(added(fox, 'chain', 'paw').chain?.root, 'thigh');
});

test("an automatic chain takes all of a robot's moving joints", () => {
  const joints = ['base', 'flange', 'hand'].map((bone) => ({ bone, limit: {} }));
  const arm = rigOf(['base j1 j2 j3 j4 j5 j6 j7 flange hand tool', 'hand finger nail'], { joints });
  for (const tip of ['hand', 'tool']) assert.equal(added(arm, 'chain', tip).chain?.root, 'j1');
});

test('with roles, an arm starts at the upper arm, and a finger at its knuckle', () => {
  const body = rigOf(
    ['chest collar upper lower wrist palm f1 f2 f3', 'chest neck head', 'palm t1 t2'],
    { roles: { leftUpperArm: 'upper', leftLowerArm: 'lower', leftHand: 'wrist' } },
  );
  for (const tip of ['wrist', 'palm']) {
    const { root, mid } = added(body, 'limb', tip).limb ?? {};
    assert.deepEqual(
      [root, mid, added(body, 'chain', tip).chain?.root],
      ['upper', 'lower', 'upper'],
    );
  }
  assert.equal(added(body, 'chain', 'f3').chain?.root, 'f1');
});

test('a held set says what it needs, and what is so', () => {
  const label = 'No mode is playing';
  const character = {
    rig: { sets: [{ processors: [{ mode: { exclude: true } }] }] },
    inputs: { controller: { mode: 'reload' } },
  };
  assert.equal(
    whyHeld(character, 0, { heldBy: label, processors: [{ name: label, label, running: 0 }] }),
    'Held at zero: it needs "No mode is playing", but the mode is "reload".',
  );
  assert.equal(whyHeld(character, 0, { heldBy: 'inactive' }), 'Held at zero: it is switched off.');
});

test('texts that want one place get a line each, clear of a handle', () => {
  const layout = new LabelLayout();
  layout.reserve({ left: 0, top: 100, width: 24, height: 15 });
  assert.deepEqual(
    ['a', 'b', 'c'].map((text) => layout.place(text, 10, 100)),
    [15, -15, 30],
  );
  assert.equal(layout.place('far away', 200, 100), 0);
});

test("stairs rise along the scene's up, in proportion to the legs", () => {
  const { vertices = [] } = course('stairs', 100, X, Z).meshes?.[0] ?? {};
  const heights = new Set(vertices.filter((_, i) => i % 3 === 2).map(Math.round));
  assert.deepEqual([...heights], [0, 20, 40, 60, 80, 100, 120]);
  assert(vertices.every((x, i) => i % 3 > 0 || x >= 200));
});
