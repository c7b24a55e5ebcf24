// The keyboard and the mouse.
import { type Input, type Vector, directionOf, inputOf } from '../shared/rules.js';

const RADIANS_PER_PIXEL = 0.0025;
const MOST_PITCH = 0.6;

export class Controls {
  yaw = Math.PI;
  pitch = -0.1;
  readonly #held = new Set<string>();

  constructor(canvas: HTMLCanvasElement, shoot: () => void) {
    const isPlaying = (): boolean => document.pointerLockElement === canvas;
    addEventListener('keydown', ({ code }) => this.#held.add(code));
    addEventListener('keyup', ({ code }) => this.#held.delete(code));
    addEventListener('blur', () => this.#held.clear());
    addEventListener('mousedown', () => (isPlaying() ? shoot() : void canvas.requestPointerLock()));
    addEventListener('mousemove', ({ movementX, movementY }) => {
      if (!isPlaying()) return;
      this.yaw -= RADIANS_PER_PIXEL * movementX;
      this.pitch = Math.min(
        Math.max(this.pitch - RADIANS_PER_PIXEL * movementY, -MOST_PITCH),
        MOST_PITCH,
      );
    });
  }

  get aim(): Vector {
    return directionOf(this.yaw, this.pitch);
  }

  get input(): Input {
    const axis = (plus: string, minus: string): number =>
      Number(this.#held.has(plus)) - Number(this.#held.has(minus));
    const [ahead, left] = [axis('KeyW', 'KeyS'), axis('KeyA', 'KeyD')];
    const run =
      ahead || left ? directionOf(this.yaw + Math.atan2(left, ahead), 0) : { x: 0, y: 0, z: 0 };
    return inputOf(run, this.aim);
  }
}
