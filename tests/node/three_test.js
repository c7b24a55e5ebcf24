// The adapter puts each vertex where three.js's own mixer does. It needs no browser.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { fromBinary } from '@bufbuild/protobuf';
import { v1 } from 'sinew-client';
import { Character, Crowd, groundOf, outputFor } from 'sinew-client/three';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

import { awkwardModel } from './awkward_model.js';
import { connectTo, inRepository, newFolder, sinew, startServer, test } from './harness.js';

const { Matrix4, Quaternion, Vector3 } = THREE;
const SECONDS = 0.5;
const AWKWARD = join(newFolder(), 'awkward.glb');
writeFileSync(AWKWARD, awkwardModel());

const NO_IMAGES = () => ({ name: 'no_images', loadTexture: async () => new THREE.Texture() });
const load = (path) =>
  new GLTFLoader().register(NO_IMAGES).parseAsync(new Uint8Array(readFileSync(path)).buffer, '');

async function importModel(path, ...flags) {
  const out = join(newFolder(), 'rig.pb');
  await sinew('import', path, ...flags, '-o', out);
  return fromBinary(v1.RigSchema, readFileSync(out));
}

const rootOf = (id) => ({
  translation: new Vector3(3, 1, -2).multiplyScalar(Number(id)),
  rotation: new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), Number(id)),
  scale: new Vector3(1.25, 1.25, 1.25),
});
const matrixOf = ({ translation, rotation, scale }) =>
  new Matrix4().compose(translation, rotation, scale);

async function solve(client, rig, output, ids, clip) {
  const play = clip ? [{ state: clip, atSeconds: SECONDS, fadeSeconds: 0 }] : [];
  const spawn = ids.map((id) => ({ id, rig: 'hero' }));
  const updates = ids.map((id) => ({ id, root: rootOf(id), play }));
  const { frames } = await client.solve({
    scene: { rigs: { hero: rig }, output },
    ticks: [{ dt: 0, spawn, updates }],
  });
  assert.deepEqual(frames[0].problems, []);
  return frames[0];
}

/** In world space, and by mesh, whose order a new parent can change. */
function verticesOf(
  top,
  place = (mesh, i) => mesh.getVertexPosition(i, new Vector3()).applyMatrix4(mesh.matrixWorld),
) {
  const meshes = [];
  top.updateMatrixWorld(true);
  top.traverse((object) => object.isMesh && meshes.push(object));
  return meshes
    .sort((a, b) => a.name.localeCompare(b.name))
    .flatMap((mesh) =>
      Array.from({ length: mesh.geometry.attributes.position.count }, (_, i) => place(mesh, i)),
    );
}

/** Does what the crowd's vertex shader does, with the uniforms that it would get. */
function verticesInCrowd(crowd, id) {
  const instance = crowd.sessions.indexOf(id);
  return verticesOf(crowd, (mesh, i) => {
    const shader = { uniforms: {}, vertexShader: '' };
    mesh.material.onBeforeCompile(shader);
    const { palettes, paletteLength } = shader.uniforms;
    const { position, paletteIndex, paletteWeight } = mesh.geometry.attributes;
    const sum = new Vector3();
    for (let k = 0; k < 4; ++k) {
      const entry = instance * paletteLength.value + paletteIndex.getComponent(i, k);
      const matrix = new Matrix4().fromArray(palettes.value.image.data, 16 * entry);
      const point = new Vector3().fromBufferAttribute(position, i).applyMatrix4(matrix);
      sum.addScaledVector(point, paletteWeight.getComponent(i, k));
    }
    assert(instance < mesh.count);
    return sum
      .applyMatrix4(new Matrix4().fromArray(mesh.instanceMatrix.array, 16 * instance))
      .applyMatrix4(mesh.matrixWorld);
  });
}

async function expectedVertices(path, clip, modelToWorld) {
  const { scene, animations } = await load(path);
  const mixer = new THREE.AnimationMixer(scene);
  if (clip) mixer.clipAction(THREE.AnimationClip.findByName(animations, clip)).play();
  mixer.setTime(SECONDS);
  return verticesOf(scene).map((vertex) => vertex.applyMatrix4(modelToWorld));
}

function assertSame(vertices, expected, share = 3e-4) {
  assert.equal(vertices.length, expected.length);
  const size = new THREE.Box3().setFromPoints(expected).getSize(new Vector3()).length();
  const worst = vertices.reduce(
    (most, vertex, i) => Math.max(most, vertex.distanceTo(expected[i])),
    0,
  );
  assert(worst < share * size, `a vertex is off by ${worst / size} of the model's size`);
}

const HALF_TURN = new Matrix4().makeRotationY(Math.PI);
const asset = (name) => inRepository(`../shared/assets/${name}`);
for (const [path, clip, flags = [], change = new Matrix4()] of [
  [AWKWARD, 'wag'],
  [
    AWKWARD,
    'wag',
    ['--scale', '0.5', '--face-z'],
    HALF_TURN.clone().scale(new Vector3(0.5, 0.5, 0.5)),
  ],
  [asset('CesiumMan.glb'), 'animation_0'],
  [asset('RiggedSimple.glb'), 'animation_0'],
  [asset('InterpolationTest.glb'), 'Linear Rotation'],
  [asset('Rogue.glb'), 'Walking_A', ['--clips', 'Walking_A']],
  [asset('Fox.glb'), 'Walk', ['--scale', '0.01'], new Matrix4().makeScale(0.01, 0.01, 0.01)],
  [asset('cryptovoxels.vrm'), '', ['--face-z'], HALF_TURN],
]) {
  test(`a character and a crowd draw ${[path.split('/').at(-1), ...flags].join(' ')} as three.js does`, async (t) => {
    if (!existsSync(path)) return t.skip('no such file');
    const [model, rig] = await Promise.all([load(path), importModel(path, ...flags)]);
    const frame = await solve(
      await connectTo(t, await startServer(t)),
      rig,
      outputFor(rig),
      [1n, 2n],
      clip,
    );
    const expected = await expectedVertices(path, clip, matrixOf(rootOf(2n)).multiply(change));

    const character = new Character(model, rig, 2n);
    assert(character.update(frame));
    assertSame(verticesOf(character), expected);
    const crowd = new Crowd(model, rig, 'hero');
    crowd.update(frame);
    assertSame(verticesInCrowd(crowd, 2n), expected);
  });
}

test('every output that has the whole pose gives the same character', async (t) => {
  const [model, rig] = await Promise.all([load(AWKWARD), importModel(AWKWARD)]);
  const client = await connectTo(t, await startServer(t));
  const expected = await expectedVertices(AWKWARD, 'wag', matrixOf(rootOf(2n)));
  for (const [change, share] of [
    [{ form: v1.Output_Form.READABLE }],
    [{ form: v1.Output_Form.READABLE, bones: v1.Output_Bones.ALL }],
    [{ bones: v1.Output_Bones.ALL, diagnostics: true }],
    [{ rotationFormat: v1.RotationFormat.SMALLEST_THREE_32 }, 5e-3],
    [{ world: [] }],
  ]) {
    const character = new Character(model, rig, 2);
    if (change.world) character.applyMatrix4(matrixOf(rootOf(2n)));
    character.update(await solve(client, rig, { ...outputFor(rig), ...change }, [1n, 2n], 'wag'));
    assertSame(verticesOf(character), expected, share);
    assert.equal(character.update({ sessions: [{ id: 1n }] }), false);
    assertSame(verticesOf(character), expected, share);
  }
});

test('a crowd keeps each pose as it grows, and as others leave', async (t) => {
  const [model, rig] = await Promise.all([load(AWKWARD), importModel(AWKWARD)]);
  const client = await connectTo(t, await startServer(t));
  const crowd = new Crowd(model, rig, 'hero');
  const others = Array.from({ length: 200 }, (_, i) => BigInt(i + 2));
  crowd.update(await solve(client, rig, outputFor(rig), [1n], 'wag'));
  crowd.update(await solve(client, rig, outputFor(rig), others));
  crowd.update(await solve(client, rig, outputFor(rig), [3_000_000n], 'wag'));
  const stands = async (id, clip) =>
    assertSame(
      verticesInCrowd(crowd, id),
      await expectedVertices(AWKWARD, clip, matrixOf(rootOf(id))),
    );
  await stands(1n, 'wag');
  await stands(201n);

  for (const id of [1n, 1n, ...others]) crowd.despawn(id);
  assert.deepEqual(crowd.sessions, [3_000_000n]);
  await stands(3_000_000n, 'wag');
});

test('a pose moves the bones that it gives, and those that the last one gave go back to rest', async () => {
  const rig = await importModel(AWKWARD);
  const character = new Character(await load(AWKWARD), rig, 1n);
  const indexOf = (role) => rig.bones.findIndex(({ name }) => name === rig.roles[role]);
  const turnOf = (role) => character.bone(role).quaternion.toArray();
  character.bone('spine').quaternion.set(0, 0, 1, 0);
  character.setPose({ bones: [indexOf('head')], rotations: [1, 0, 0, 0] });
  assert.deepEqual(turnOf('head'), [1, 0, 0, 0]);
  character.setPose({ bones: [indexOf('leftHand')], rotations: [0, 1, 0, 0] });
  assert.deepEqual(['head', 'hand.L', 'spine'].map(turnOf), [
    [0, 0, 0, 1],
    [0, 1, 0, 0],
    [0, 0, 1, 0],
  ]);

  assert.throws(() => character.setPose({ rotations: [0, 0, 0, 1] }), { code: 'wrong-length' });
  assert.throws(() => character.setPose({ bones: [99], scales: [1, 1, 1] }), {
    code: 'unknown-bone',
  });
  assert.throws(() => character.bone('wing'), { code: 'unknown-bone' });
});

test("another model's rig is refused, and a model with no objects takes any", async () => {
  const rig = await importModel('builtin:mannequin', '--no-clips');
  const model = await load(AWKWARD);
  assert.throws(() => new Character(model, rig, 1n), { code: 'unknown-bone' });
  const bare = new Character(new THREE.Group(), rig, 1n);
  assert(bare.bone('head').getWorldPosition(new Vector3()).y > 1.4);
});

test('a root stands on the ground where three.js draws it', async (t) => {
  const steps = new THREE.InstancedMesh(new THREE.BoxGeometry(), undefined, 2);
  steps.setMatrixAt(1, new Matrix4().makeTranslation(2, 1, 0));
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(20, 20).toNonIndexed()).rotateX(
    -Math.PI / 2,
  );
  const level = new THREE.Group().add(steps, floor).translateX(1e6).translateY(3);
  const updates = [0, 2, 4].map((x) => ({
    id: BigInt(x + 1),
    root: { translation: { x: 1e6 + x } },
    standOnGround: true,
  }));
  const { frames } = await (
    await connectTo(t, await startServer(t))
  ).solve({
    scene: { rigs: { dot: { bones: [{ name: 'dot' }] } }, ground: groundOf(level) },
    ticks: [{ spawn: updates.map(({ id }) => ({ id, rig: 'dot' })), updates }],
  });
  assert.deepEqual(
    frames[0].sessions.map(({ root }) => root.translation.y.toFixed(4)),
    ['3.5000', '4.5000', '3.0000'],
  );
  assert.throws(() => groundOf(new THREE.Group()), { code: 'missing' });
});
