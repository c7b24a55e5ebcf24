// Turns the keys that are held into a way to go: W, A, S and D or the arrows, and Shift to run.
import { Vector2 } from 'three';

const WAYS = new Map<string, [right: number, ahead: number]>([
  ['KeyW', [0, 1]],
  ['KeyA', [-1, 0]],
  ['KeyS', [0, -1]],
  ['KeyD', [1, 0]],
  ['ArrowUp', [0, 1]],
  ['ArrowLeft', [-1, 0]],
  ['ArrowDown', [0, -1]],
  ['ArrowRight', [1, 0]],
]);
/** In legs' lengths for each second. */
const [WALK, RUN] = [1.6, 4.2];

/** `steer` gets the velocity, in legs for each second: x to the camera's right, and y away from it. */
export function startSteering(steer: (velocity: Vector2) => void): void {
  const held = new Set<string>();
  let last = new Vector2();
  const follow = (runs: boolean): void => {
    const velocity = new Vector2();
    for (const code of held) velocity.add(new Vector2(...(WAYS.get(code) ?? [])));
    velocity.setLength(runs ? RUN : WALK);
    if (!velocity.equals(last)) steer((last = velocity));
  };
  addEventListener('keydown', ({ code, target, shiftKey, ctrlKey, metaKey, altKey }) => {
    const inField = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (WAYS.has(code) && !inField && !ctrlKey && !metaKey && !altKey) held.add(code);
    follow(shiftKey);
  });
  addEventListener('keyup', ({ code, shiftKey }) => {
    held.delete(code);
    follow(shiftKey);
  });
  addEventListener('blur', () => {
    held.clear();
    follow(false);
  });
}
