// The buttons that float over targets and poles, and drag them across the view.
import type { Vector3 } from 'three';
import type { Grip } from '../model/grips';
import { el } from '../panels/dom';
import type { Stage } from './stage';

interface Handle {
  element: HTMLElement;
  grip: Grip;
  held: Vector3 | undefined;
}

export class Handles {
  private readonly handles = new Map<string, Handle>();

  constructor(
    private readonly stage: Stage,
    private readonly overlay: HTMLElement,
    private readonly moved: (grip: Grip, position: Vector3) => void,
  ) {}

  /** `grips` is by a key that lasts from frame to frame. */
  update(grips: Map<string, Grip>): void {
    for (const [key, { element }] of this.handles) {
      if (grips.has(key)) continue;
      element.remove();
      this.handles.delete(key);
    }
    for (const [key, grip] of grips) {
      const handle = this.handles.get(key) ?? this.create(grip);
      this.handles.set(key, handle);
      handle.grip = grip;
      handle.element.className = `handle ${grip.kind}${grip.empty ? ' empty' : ''}`;
    }
  }

  pin(): void {
    for (const { element, grip, held } of this.handles.values())
      this.stage.pin(element, held ?? grip.position);
  }

  private create(grip: Grip): Handle {
    const element = el('button', { ariaLabel: `Drag ${grip.name}` }, el('span', {}, grip.name));
    const handle: Handle = { element, grip, held: undefined };
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      handle.held = handle.grip.position;
      this.moved(handle.grip, handle.held);
    };
    element.onpointermove = (event) => {
      const point = handle.held && this.stage.pointUnder(event, handle.held);
      if (!point) return;
      handle.held = point;
      this.moved(handle.grip, point);
      this.stage.requestPaint();
    };
    element.onlostpointercapture = () => {
      handle.held = undefined;
      this.stage.requestPaint();
    };
    this.overlay.append(element);
    return handle;
  }
}
