// Real files, played by `sinew run` and by three.js's own loaders and mixer. It needs no browser.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, parse } from 'node:path';
import { test } from 'node:test';
import {
  type AnimationClip,
  AnimationMixer,
  Box3,
  Group,
  LoopOnce,
  MathUtils,
  Matrix4,
  type Object3D,
  Quaternion,
  type Skeleton,
  Texture,
  Vector3,
} from 'three';
import { BVHLoader } from 'three/addons/loaders/BVHLoader.js';
import { FBXLoader } from 'three/addons/loaders/FBXLoader.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const { SINEW_BIN = '', SINEW_ROOT = '' } = process.env;
const ASSETS = join(SINEW_ROOT, '../shared/assets');
const TIMES = 100;
const LEAST_TIMES_IN_A_CLIP = 4;
/** Lengths are parts of the skeleton's size. */
const LIMITS = { degrees: 0.05, length: 1e-4, scale: 1e-4 };

interface Model {
  root: Object3D;
  clips: AnimationClip[];
  /** By the names that Sinew gives them. */
  nodes: Map<string, Object3D>;
  skins: Skeleton[];
}

interface Result {
  pose: { rotations: number[]; translations: number[]; scales: number[] };
  skinningMatrices: number[];
}

async function loadGlb(path: string): Promise<Model> {
  const loader = new GLTFLoader().register(() => ({
    name: 'no_images',
    loadTexture: () => Promise.resolve(new Texture()),
  }));
  const bytes = new Uint8Array(readFileSync(path)).buffer;
  const { scene, animations, parser } = await loader.parseAsync(bytes, '');
  const objects = (await parser.getDependencies('node')) as Object3D[];
  const { nodes } = parser.json as { nodes: { name?: string }[] };
  return {
    root: scene,
    clips: animations,
    nodes: new Map(objects.map((object, i) => [nodes[i]?.name ?? `node_${i}`, object])),
    skins: (await parser.getDependencies('skin')) as Skeleton[],
  };
}

function loadBvh(path: string): Model {
  const { skeleton, clip } = new BVHLoader().parse(readFileSync(path, 'utf8'));
  const nameOf = (bone: Object3D) =>
    bone.name === 'ENDSITE' ? `${bone.parent?.name}_end` : bone.name;
  clip.name = parse(path).name;
  return {
    root: new Group().add(...skeleton.bones.slice(0, 1)),
    clips: [clip],
    nodes: new Map(skeleton.bones.map((bone) => [nameOf(bone), bone])),
    skins: [],
  };
}

/** Both ends of each clip, and times between that keep no step with its keys. */
function momentsOf(clips: AnimationClip[]) {
  const count = Math.max(Math.ceil(TIMES / clips.length), LEAST_TIMES_IN_A_CLIP);
  const between = Array.from(
    { length: count },
    (_, i) => (i + (((i + 1) * Math.SQRT2) % 1)) / count,
  );
  return clips.flatMap((clip) =>
    [0, ...between, 1].map((part) => ({ clip, time: Math.fround(part * clip.duration) })),
  );
}

function sinew(args: string[], input = '') {
  const options = { input, encoding: 'utf8', maxBuffer: 1 << 28, stdio: 'pipe' } as const;
  return execFileSync(join(SINEW_BIN, 'sinew'), args, options);
}

function playInSinew(path: string, moments: ReturnType<typeof momentsOf>): Result[] {
  const scenario = {
    imports: [{ rig: 'model', path }],
    scene: { output: { bones: 'ALL', skinning_matrices: true } },
    ticks: moments.map(({ clip, time }, i) => ({
      spawn: i === 0 ? [{ id: 1, rig: 'model' }] : [],
      updates: [{ id: 1, play: [{ state: clip.name, at_seconds: time, once: true }] }],
      dt: 0,
    })),
  };
  const lines = sinew(['run', '-'], JSON.stringify(scenario)).trimEnd().split('\n');
  return lines.flatMap((line) => (JSON.parse(line) as { sessions: Result[] }).sessions);
}

/** The worst differences so far. */
class Errors {
  readonly worst = { degrees: 0, length: 0, scale: 0 };

  constructor(private readonly size: number) {}

  bone(ours: Result['pose'], i: number, theirs: Object3D, place: string) {
    const turn = new Quaternion()
      .fromArray(ours.rotations, 4 * i)
      .normalize()
      .invert();
    const { x, y, z, w } = turn.multiply(theirs.quaternion.clone().normalize());
    this.note(
      'degrees',
      MathUtils.radToDeg(2 * Math.atan2(Math.hypot(x, y, z), Math.abs(w))),
      place,
    );
    const offset = new Vector3().fromArray(ours.translations, 3 * i);
    this.note('length', offset.distanceTo(theirs.position) / this.size, place);
    this.note('scale', new Vector3().fromArray(ours.scales, 3 * i).distanceTo(theirs.scale), place);
  }

  matrix(ours: Matrix4, theirs: Matrix4, place: string) {
    const columns = (i: number) =>
      [ours, theirs].map((matrix) => new Vector3().setFromMatrixColumn(matrix, i)) as [
        Vector3,
        Vector3,
      ];
    for (const [a, b] of [0, 1, 2].map(columns)) {
      this.note('degrees', MathUtils.radToDeg(a.angleTo(b)), place);
      this.note('scale', Math.abs(a.length() - b.length()), place);
    }
    const [a, b] = columns(3);
    this.note('length', a.distanceTo(b) / this.size, place);
  }

  toString() {
    return Object.entries(this.worst)
      .map(([kind, error]) => `${kind} ${error.toExponential(1)}`)
      .join(', ');
  }

  private note(kind: keyof typeof LIMITS, error: number, place: string) {
    assert.ok(error <= LIMITS[kind], `${place}: ${kind} off by ${error}`);
    this.worst[kind] = Math.max(this.worst[kind], error);
  }
}

function sizeOf(model: Model) {
  const places = [...model.nodes.values()].map((node) => node.getWorldPosition(new Vector3()));
  return Math.max(...new Box3().setFromPoints(places).getSize(new Vector3()).toArray());
}

function skinningMatrices(skin: Skeleton) {
  return skin.bones.map((bone, i) =>
    bone.matrixWorld.clone().multiply(skin.boneInverses[i] ?? assert.fail()),
  );
}

for (const file of ['InterpolationTest.glb', 'Fox.glb', 'CesiumMan.glb', 'Rogue.glb', 'walk.bvh']) {
  const path = join(ASSETS, file);
  const skip = !existsSync(path) && `there is no ${path}`;
  test(`${file} plays as it does in three.js`, { skip }, async (t) => {
    const model = file.endsWith('.bvh') ? loadBvh(path) : await loadGlb(path);
    const { bones, skins = [] } = JSON.parse(sinew(['import', path, '--no-clips'])) as {
      bones: { name: string }[];
      skins?: { bones: string[]; fileSkins: number[] }[];
    };
    assert.equal(skins.flatMap(({ fileSkins }) => fileSkins).length, model.skins.length);
    const moments = momentsOf(model.clips);
    const results = playInSinew(path, moments);
    assert.ok(moments.length >= TIMES);
    assert.equal(results.length, moments.length);

    const mixer = new AnimationMixer(model.root);
    const [pose, skin] = [new Errors(sizeOf(model)), new Errors(sizeOf(model))];
    moments.forEach(({ clip, time }, moment) => {
      const action = mixer.stopAllAction().clipAction(clip).setLoop(LoopOnce, 1).play();
      action.time = time;
      mixer.update(0);
      model.root.updateMatrixWorld(true);

      const result = results[moment] ?? assert.fail();
      const place = `${clip.name} at ${time} s`;
      bones.forEach(({ name }, i) => {
        pose.bone(result.pose, i, model.nodes.get(name) ?? assert.fail(name), `${place}, ${name}`);
      });
      let first = 0;
      for (const { bones: joints, fileSkins } of skins) {
        for (const index of fileSkins) {
          skinningMatrices(model.skins[index] ?? assert.fail()).forEach((matrix, i) => {
            const ours = new Matrix4().fromArray(result.skinningMatrices, 16 * (first + i));
            skin.matrix(ours, matrix, `${place}, skin ${index}, joint ${i}`);
          });
        }
        first += joints.length;
      }
      if (first > 0) assert.equal(result.skinningMatrices.length, 16 * first);
    });
    t.diagnostic(`${moments.length} times. Bones: ${pose.toString()}`);
    if (model.skins.length > 0) t.diagnostic(`Skinning matrices: ${skin.toString()}`);
  });
}

// Blender, which `./dev exchange` compares the binary files with, reads no ASCII.
const asciiFbx = join(ASSETS, 'fbx/maya_anim_pivot_rotate_7700_ascii.fbx');
test(
  'an ASCII FBX turns as it does in three.js',
  { skip: !existsSync(asciiFbx) && `there is no ${asciiFbx}` },
  (t) => {
    // three.js drops a last key that is half a turn from the one before, so this is a little less.
    const text = readFileSync(asciiFbx, 'utf8').replace('a: 0,180', 'a: 0,170');
    const path = join(mkdtempSync(join(tmpdir(), 'sinew-three-')), 'pivot.fbx');
    t.after(() => rmSync(dirname(path), { recursive: true }));
    writeFileSync(path, text);
    const root = new FBXLoader().parse(new TextEncoder().encode(text).buffer, '');
    assert.equal(root.animations[0]?.duration, 0.25);
    const node = root.getObjectByName('pCube1') ?? assert.fail();
    const moments = momentsOf(root.animations);
    const mixer = new AnimationMixer(root);
    const errors = playInSinew(path, moments).map(({ pose }, i) => {
      const { clip, time } = moments[i] ?? assert.fail();
      mixer.stopAllAction().clipAction(clip).setLoop(LoopOnce, 1).play().time = time;
      mixer.update(0);
      const ours = new Quaternion().fromArray(pose.rotations).normalize();
      return MathUtils.radToDeg(ours.angleTo(node.quaternion.clone().normalize()));
    });
    assert.ok(errors.length >= TIMES);
    assert.ok(Math.max(...errors) <= LIMITS.degrees, `off by ${Math.max(...errors)} degrees`);
    t.diagnostic(`${errors.length} times. Degrees: ${Math.max(...errors).toExponential(1)}`);
  },
);
