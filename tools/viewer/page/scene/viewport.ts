// The camera, the lights and the floor. It paints only when asked to.
import {
  Box3,
  CanvasTexture,
  PlaneGeometry,
  RepeatWrapping,
  SRGBColorSpace,
  Color,
  DirectionalLight,
  Fog,
  HemisphereLight,
  MathUtils,
  Mesh,
  MeshLambertMaterial,
  PerspectiveCamera,
  Plane,
  Raycaster,
  Scene,
  Sphere,
  Vector2,
  Vector3,
  WebGLRenderer,
} from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

const BACKDROP = 0x20252e;

const FLOOR_SQUARES = 400;

export function makeFloor(): Mesh {
  const square = Object.assign(document.createElement('canvas'), { width: 128, height: 128 });
  const brush = square.getContext('2d');
  if (brush) {
    brush.fillStyle = '#323945';
    brush.fillRect(0, 0, 128, 128);
    brush.strokeStyle = '#465063';
    brush.lineWidth = 2;
    brush.strokeRect(0, 0, 128, 128);
  }
  const map = Object.assign(new CanvasTexture(square), {
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    colorSpace: SRGBColorSpace,
  });
  map.repeat.setScalar(FLOOR_SQUARES);
  const plane = new PlaneGeometry(FLOOR_SQUARES, FLOOR_SQUARES, 8, 8).rotateX(-Math.PI / 2);
  // It hides nothing, so what sinks below it can still be seen.
  return Object.assign(new Mesh(plane, new MeshLambertMaterial({ map, depthWrite: false })), {
    receiveShadow: true,
    renderOrder: -1,
  });
}

/** A ball to look at. The angles are in degrees: round from +Z toward +X, and above level. */
export interface Framing {
  centre: [number, number, number];
  radius: number;
  heading: number;
  elevation?: number;
}

/** All of `bounds`, from ahead of `forward`. */
export function framingOf(bounds: Box3, forward: Vector3): Framing {
  const { center, radius } = bounds.getBoundingSphere(new Sphere());
  // What is longer than it is tall is best seen more from its side.
  const sides = bounds.getSize(new Vector3());
  const aside = Math.abs(sides.dot(forward)) > 1.4 * sides.y ? 54 : 26;
  const heading = MathUtils.radToDeg(Math.atan2(forward.x, forward.z)) - aside;
  return { centre: center.toArray(), radius, heading };
}

export class Viewport {
  readonly scene = new Scene();
  readonly floor = makeFloor();
  /** Called just before each paint. */
  onPaint: () => void = () => undefined;

  private readonly camera = new PerspectiveCamera(32);
  private readonly renderer = new WebGLRenderer({ antialias: true });
  private readonly orbit = new OrbitControls(this.camera, this.renderer.domElement);
  private readonly sun = new DirectionalLight(0xfff4e6, 2.3);
  private readonly size = new Vector2(1, 1);
  private paintRequested = false;

  constructor(host: HTMLElement) {
    this.renderer.shadowMap.enabled = true;
    this.scene.background = new Color(BACKDROP);
    this.sun.castShadow = true;
    this.sun.shadow.mapSize.setScalar(1024);
    this.sun.shadow.radius = 3;

    this.scene.add(
      this.floor,
      this.sun,
      this.sun.target,
      new HemisphereLight(0xdde8ff, 0x4a4440, 1.5),
    );

    host.prepend(this.renderer.domElement);
    this.orbit.addEventListener('change', () => this.requestPaint());
    new ResizeObserver(() => {
      this.size.set(Math.max(host.clientWidth, 1), Math.max(host.clientHeight, 1));
      this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
      this.renderer.setSize(this.size.x, this.size.y, false);
      this.camera.aspect = this.size.x / this.size.y;
      this.camera.updateProjectionMatrix();
      this.requestPaint();
    }).observe(host);
  }

  /** Fits the camera, the shadows and the floor to `framing`. */
  frame(framing: Framing, floorLevel: number): void {
    const { radius, elevation = 17 } = framing;
    const [center, heading] = [new Vector3(...framing.centre), MathUtils.degToRad(framing.heading)];
    const distance = (3.3 * radius) / Math.min(1, this.camera.aspect);
    this.camera.position
      .setFromSphericalCoords(distance, MathUtils.degToRad(90 - elevation), heading)
      .add(center);
    this.camera.near = radius / 50;
    this.camera.far = radius * 200;
    this.camera.updateProjectionMatrix();
    this.orbit.target.copy(center);
    this.orbit.update();

    this.floor.position.set(center.x, floorLevel, center.z);
    this.floor.scale.setScalar(2 ** Math.round(Math.log2(radius / 3)));
    this.sun.position.setFromSphericalCoords(4 * radius, 0.6, heading + 0.9).add(center);
    this.sun.target.position.copy(center);
    this.sun.shadow.normalBias = radius / 100;
    const side = 1.8 * radius;
    Object.assign(this.sun.shadow.camera, {
      left: -side,
      right: side,
      top: side,
      bottom: -side,
      near: radius,
      far: 9 * radius,
    }).updateProjectionMatrix();
    this.requestPaint();
  }

  requestPaint(): void {
    if (this.paintRequested) return;
    this.paintRequested = true;
    requestAnimationFrame(() => {
      this.paintRequested = false;
      const distance = this.orbit.getDistance();
      this.scene.fog = Object.assign(this.scene.fog ?? new Fog(BACKDROP), {
        near: 1.3 * distance,
        far: 3.2 * distance,
      });
      this.camera.updateMatrixWorld();
      this.onPaint();
      this.renderer.render(this.scene, this.camera);
    });
  }

  /** Level, and of length 1. */
  get right(): Vector3 {
    return new Vector3().setFromMatrixColumn(this.camera.matrixWorld, 0).setY(0).normalize();
  }

  /** Moves the camera and the shadows together. */
  shift(by: Vector3): void {
    const { camera, orbit, sun } = this;
    for (const point of [camera.position, orbit.target, sun.position, sun.target.position])
      point.add(by);
  }

  /** Puts an element of the overlay on the pixel of `point`, or hides it if that is out of sight. */
  pin(element: HTMLElement, point: Vector3): Vector2 {
    const { x, y, z } = point.clone().project(this.camera);
    element.hidden = !(Math.abs(z) < 1);
    const pixel = new Vector2((1 + x) / 2, (1 - y) / 2).multiply(this.size);
    element.style.translate = `${pixel.x}px ${pixel.y}px`;
    return pixel;
  }

  /** The point under the pointer that is as deep in the view as `depthOf`. */
  pointUnder(pointer: PointerEvent, depthOf: Vector3): Vector3 | null {
    const { left, top } = this.renderer.domElement.getBoundingClientRect();
    const caster = new Raycaster();
    caster.setFromCamera(
      new Vector2(
        (2 * (pointer.clientX - left)) / this.size.x - 1,
        1 - (2 * (pointer.clientY - top)) / this.size.y,
      ),
      this.camera,
    );
    const plane = new Plane().setFromNormalAndCoplanarPoint(
      this.camera.getWorldDirection(new Vector3()),
      depthOf,
    );
    return caster.ray.intersectPlane(plane, new Vector3());
  }
}
