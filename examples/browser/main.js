import { EmbeddedScene, importRig } from 'sinew-client';
import { Character, groundOf, outputFor } from 'sinew-client/three';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const grass = new THREE.MeshLambertMaterial({ color: 'green', flatShading: true });
const hill = new THREE.Mesh(new THREE.IcosahedronGeometry(8, 8), grass).translateY(-8);

const animator = { states: [{ name: 'move', locomotion: { facing: 'TRAVEL' } }] };
const sets = [{ solvers: [{ humanoid: { grounding: {} } }] }];
const clipFiles = ['builtin:mannequin']; // Gaits, in case the model has none.
const rig = await importRig('hero.glb', { clipFiles, rig: { animator, sets } });
const hero = new Character(await new GLTFLoader().loadAsync('hero.glb'), rig, 1n);
const description = { rigs: { hero: rig }, ground: groundOf(hill), output: outputFor(rig) };
const scene = await EmbeddedScene.create(description);
scene.step({ spawn: [{ id: 1n, rig: 'hero' }], updates: [{ id: 1n, standOnGround: true }] });

const sun = new THREE.DirectionalLight('white', 2).translateX(2).translateZ(1);
const world = new THREE.Scene().add(hill, hero, sun, new THREE.AmbientLight());
world.background = new THREE.Color('skyblue');
const camera = new THREE.PerspectiveCamera(40, innerWidth / innerHeight);
camera.translateY(0.5).translateZ(7);
const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

let [seconds, last] = [0, Infinity];
renderer.setAnimationLoop((now) => {
  const dt = THREE.MathUtils.clamp((now - last) / 1000, 0, 0.1);
  [seconds, last] = [seconds + dt, now];
  const velocity = { x: Math.cos(0.7 * seconds), z: Math.sin(0.7 * seconds) };
  const frame = scene.step({ dt, updates: [{ id: 1n, velocity }] });
  for (const problem of frame.problems) console.warn(problem.path, problem.message);
  hero.update(frame);
  renderer.render(world, camera);
});
