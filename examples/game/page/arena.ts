// What is drawn: the floor, the figures, the trails of shots, and the camera behind the player.
import type { v1 } from 'sinew-client';
import * as THREE from 'three';

import { ARENA_RADIUS, type Vector } from '../shared/rules.js';
import { Figure } from './figure.js';

const CAMERA_DISTANCE = 3.2;
const FADE_SECONDS = 0.3;

export class Arena {
  readonly renderer = new THREE.WebGLRenderer({ antialias: true });
  readonly camera = new THREE.PerspectiveCamera(65);
  readonly figures = new Map<bigint, Figure>();
  readonly #world = new THREE.Scene();
  readonly #trails = new Set<THREE.Line<THREE.BufferGeometry, THREE.LineBasicMaterial>>();
  readonly #makeFigure: (id: bigint) => Figure;

  constructor(rig: v1.Rig, sample: v1.SessionResult) {
    this.#makeFigure = (id) => new Figure(rig, sample, id);
    const edge = ARENA_RADIUS + 0.5;
    const floor = new THREE.Mesh(
      new THREE.CircleGeometry(edge, 64),
      new THREE.MeshLambertMaterial({ color: 'slategray' }),
    );
    floor.rotateX(-Math.PI / 2).receiveShadow = true;
    const grid = new THREE.PolarGridHelper(edge, 16, 9, 64, 'darkgray', 'darkgray').translateY(
      0.005,
    );
    const sun = new THREE.DirectionalLight('white', 1.8);
    sun.position.set(6, 14, 4);
    sun.castShadow = true;
    sun.shadow.mapSize.setScalar(1024);
    Object.assign(sun.shadow.camera, { left: -edge, right: edge, top: edge, bottom: -edge });
    this.#world.background = new THREE.Color('#1c2330');
    this.#world.add(floor, grid, sun, new THREE.HemisphereLight('white', 'gray', 1.4));

    this.renderer.shadowMap.enabled = true;
    this.#fitWindow();
    addEventListener('resize', () => this.#fitWindow());
    document.body.append(this.renderer.domElement);
  }

  figure(id: bigint): Figure {
    const known = this.figures.get(id);
    if (known) return known;
    const figure = this.#makeFigure(id);
    this.figures.set(id, figure);
    this.#world.add(figure);
    return figure;
  }

  showShot(shooter: bigint, end: Vector): void {
    const start = this.figures.get(shooter)?.muzzle.getWorldPosition(new THREE.Vector3());
    if (!start) return;
    const trail = new THREE.Line(
      new THREE.BufferGeometry().setFromPoints([start, new THREE.Vector3().copy(end)]),
      new THREE.LineBasicMaterial({ color: 'gold', transparent: true }),
    );
    this.#trails.add(trail);
    this.#world.add(trail);
  }

  showHit(victim: bigint): void {
    this.figures.get(victim)?.material.emissive.set('white');
  }

  /** The middle of the picture is on the line from `sight` along `aim`. */
  draw(sight: Vector, aim: Vector, dt: number): void {
    const fade = dt / FADE_SECONDS;
    for (const { material } of this.figures.values())
      material.emissive.multiplyScalar(Math.exp(-5 * fade));
    for (const trail of this.#trails) {
      if ((trail.material.opacity -= fade) > 0) continue;
      this.#trails.delete(trail);
      trail.removeFromParent().geometry.dispose();
    }
    this.camera.position
      .copy(sight)
      .addScaledVector(new THREE.Vector3().copy(aim), -CAMERA_DISTANCE);
    this.camera.lookAt(sight.x, sight.y, sight.z);
    this.renderer.render(this.#world, this.camera);
  }

  #fitWindow(): void {
    this.renderer.setPixelRatio(devicePixelRatio);
    this.renderer.setSize(innerWidth, innerHeight);
    this.camera.aspect = innerWidth / innerHeight;
    this.camera.updateProjectionMatrix();
  }
}
