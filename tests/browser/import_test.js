// importRig, beside `sinew import`.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { fromBinary, toJson } from '@bufbuild/protobuf';
import { importRig, v1 } from 'sinew-client';

import { awkwardModel } from './awkward_model.js';
import { inRepository, newFolder, sinew, test } from './harness.js';
import { serve } from './site.js';

const AWKWARD = join(newFolder(), 'awk ward.glb');
writeFileSync(AWKWARD, awkwardModel());
const asset = (name) => inRepository(`../shared/assets/${name}`);

/** The two have different libraries of mathematics, so a number's last bits may differ. */
function assertNear(ours, theirs, path) {
  if (typeof ours === 'object') {
    for (const key in { ...ours, ...theirs })
      assertNear(ours[key] ?? 0, theirs[key] ?? 0, `${path}.${key}`);
  } else if (ours !== theirs) {
    assert(
      Math.abs(ours - theirs) <= 1e-5 * Math.max(1, Math.abs(ours)),
      `${path}: ${ours}, not ${theirs}`,
    );
  }
}

const MANNEQUIN = 'builtin:mannequin';
for (const [path, options, ...flags] of [
  [
    AWKWARD,
    { clipFiles: [MANNEQUIN], faceZ: true, scale: 2 },
    MANNEQUIN,
    '--face-z',
    '--scale',
    '2',
  ],
  [AWKWARD, { clips: [] }, '--no-clips'],
  [asset('Rogue.glb'), { clips: ['Idle', 'Walking_A'] }, '--clips', 'Idle,Walking_A'],
  [
    asset('quaternius/AnimationLibrary_Godot_Standard.gltf'),
    { clips: ['Walk_Loop'] },
    '--clips',
    'Walk_Loop',
  ],
  [asset('cryptovoxels.vrm'), {}],
  [asset('walk.bvh'), { scale: 0.0564, inPlace: true }, '--scale', '0.0564', '--in-place'],
]) {
  const name = path.split('/').at(-1);
  test(`importRig gives the rig of: sinew import ${[name, ...flags].join(' ')}`, async (t) => {
    if (!existsSync(path)) return t.skip('no such file');
    const out = join(newFolder(), 'rig.pb');
    await sinew('import', path, ...flags, '-o', out);
    const url = `${await serve(t, dirname(path))}/${encodeURIComponent(name)}?version=a/b`;
    const rig = await importRig(url, { ...options, onWarning: () => undefined });
    const native = fromBinary(v1.RigSchema, readFileSync(out));
    assertNear(toJson(v1.RigSchema, rig), toJson(v1.RigSchema, native), 'rig');
  });
}

test('importRig takes bytes, merges a rig over them, and tells what it changed', async () => {
  const warnings = [];
  const rig = await importRig(new Blob([awkwardModel()]), {
    rig: { clips: [{ name: 'wag', events: [{ name: 'woof' }] }] },
    onWarning: ({ code }) => warnings.push(code),
  });
  assert.deepEqual(warnings.sort(), ['renamed', 'reparented']);
  assert.deepEqual(
    rig.clips.map(({ events, tracks }) => [events[0].name, tracks.length > 0]),
    [['woof', true]],
  );
});

test('importRig names the cause of each refusal', async (t) => {
  const folder = newFolder();
  writeFileSync(join(folder, 'page.glb'), '<!DOCTYPE html><p>Not found');
  const site = await serve(t, folder);
  const model = awkwardModel();
  // Its size in bytes wraps to 0 in 32 bits.
  const huge = JSON.parse(model.subarray(20, 20 + model.readUInt32LE(12)));
  huge.accessors[huge.skins[0].inverseBindMatrices] = {
    componentType: 5126,
    type: 'MAT4',
    count: 2 ** 28,
  };
  for (const [source, options, message] of [
    [`${site}/absent.glb`, {}, /^file-access: .*absent.glb.*404/],
    [`${site}/page.glb`, {}, /^file-access: .*web page/],
    ['hero.glb', {}, /^file-access: .*give a URL, or the file's bytes/],
    [model.subarray(0, 500), {}, /^cut-off: model: /],
    [Buffer.from(JSON.stringify(huge)), {}, /^(limit-exceeded|wrong-length): /],
    [Buffer.from('Kaydara FBX Binary'), {}, /^wrong-format: .*export it as glTF/],
    [model, { clips: ['wig'] }, /^unknown-clip: .*"wag"/],
    [model, { rig: { set: [] } }, /^malformed: rig: .*"set"/],
    [model, { in_place: true }, /^unknown-field: in_place/],
    [{}, {}, /^wrong-type: /],
  ]) {
    await assert.rejects(importRig(source, options), { name: 'SinewError', message });
  }
});
