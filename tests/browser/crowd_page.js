// Draws some sessions as Characters and then as a Crowd, with shadows, and compares the two pictures.
import { EmbeddedScene, importRig, loadEngine } from 'sinew-client';
import { Character, Crowd, outputFor } from 'sinew-client/three';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

await loadEngine('sinew.wasm');
const model = await new GLTFLoader().loadAsync('hero.glb');
model.scene.traverse((object) => (object.castShadow = true));
const rig = await importRig('hero.glb');
const scene = await EmbeddedScene.create({ rigs: { rig }, output: outputFor(rig) });

const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(innerWidth, innerHeight);
renderer.shadowMap.enabled = true;
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(40, innerWidth / innerHeight);
camera.translateY(3).translateZ(7).lookAt(0, 1, 0);
const floor = new THREE.Mesh(new THREE.PlaneGeometry(9, 9), new THREE.MeshLambertMaterial());
floor.rotateX(-Math.PI / 2).receiveShadow = true;
const lights = [new THREE.DirectionalLight().translateX(1), new THREE.PointLight('white', 20)];
for (const light of lights) light.translateY(3).translateZ(3).castShadow = true;
const world = new THREE.Scene().add(floor, ...lights);

function picture(...objects) {
  for (const object of objects) world.add(object);
  renderer.render(world, camera);
  for (const object of objects) world.remove(object);
  const gl = renderer.getContext();
  const pixels = new Uint8Array(4 * innerWidth * innerHeight);
  gl.readPixels(0, 0, innerWidth, innerHeight, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
  return pixels;
}

const difference = (a, b) => a.filter((value, i) => Math.abs(value - b[i]) > 8).length / a.length;

const ids = [1n, 2n, 3n];
const updates = ids.map((id, i) => ({
  id,
  root: { translation: { x: 2 * i - 2 }, rotation: { y: Math.sin(i), w: Math.cos(i) } },
  play: [{ state: rig.clips[0].name, atSeconds: 0.4 * i, fadeSeconds: 0 }],
}));
const frame = scene.step({ spawn: ids.map((id) => ({ id, rig: 'rig' })), updates });
const characters = ids.map((id) => new Character(model, rig, id));
for (const character of characters) character.update(frame);

// It is drawn once before it has to grow, and others then leave their instances to these three.
const crowd = new Crowd(model, rig, 'rig');
const others = Array.from({ length: 70 }, (_, i) => 10 + i);
crowd.setPose(others[0], {});
picture(crowd);
for (const id of others) crowd.setPose(id, {});
crowd.update(frame);
for (const id of others) crowd.despawn(id);

const expected = picture(...characters);
globalThis.result = {
  covered: difference(expected, picture()),
  wrong: difference(expected, picture(crowd)),
};
