// The buttons that float over targets and poles, and drag them across the view.
import type { Vector3 } from 'three';
import type { DragPoint } from '../model/drag_points';
import { el } from '../panels/dom';
import type { LabelLayout } from './label_layout';
import type { Viewport } from './viewport';

/** In pixels, as style.css has them. */
const [RADIUS, TEXT_LEFT, TEXT_TOP] = [12, 16, -8];
/** A press that moves less is a click, which changes nothing. */
const LEAST_DRAG_PIXELS = 3;

interface Handle {
  element: HTMLElement;
  text: HTMLElement;
  dragPoint: DragPoint;
  held: Vector3 | undefined;
}

export class Handles {
  private readonly handles = new Map<string, Handle>();

  constructor(
    private readonly viewport: Viewport,
    private readonly overlay: HTMLElement,
    private readonly moved: (dragPoint: DragPoint, position: Vector3) => void,
  ) {}

  /** `dragPoints` is by a key that lasts from frame to frame. */
  update(dragPoints: Map<string, DragPoint>): void {
    for (const [key, { element }] of this.handles) {
      if (dragPoints.has(key)) continue;
      element.remove();
      this.handles.delete(key);
    }
    for (const [key, dragPoint] of dragPoints) {
      const handle = this.handles.get(key) ?? this.create(dragPoint);
      this.handles.set(key, handle);
      handle.dragPoint = dragPoint;
      handle.element.className = `handle ${dragPoint.kind}${dragPoint.empty ? ' empty' : ''}`;
    }
  }

  pin(layout: LabelLayout): void {
    const pinned = [...this.handles.values()].map(({ element, text, dragPoint, held }) => {
      const { x, y } = this.viewport.pin(element, held ?? dragPoint.position);
      layout.reserve({ left: x - RADIUS, top: y - RADIUS, width: 2 * RADIUS, height: 2 * RADIUS });
      return { text, name: dragPoint.name, x, y };
    });
    for (const { text, name, x, y } of pinned)
      text.style.marginTop = `${layout.place(name, x + TEXT_LEFT, y + TEXT_TOP)}px`;
  }

  private create(dragPoint: DragPoint): Handle {
    const text = el('span', {}, dragPoint.name);
    const element = el('button', { ariaLabel: `Drag ${dragPoint.name}` }, text);
    const handle: Handle = { element, text, dragPoint, held: undefined };
    let press: PointerEvent | undefined;
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      [press, handle.held] = [event, handle.dragPoint.position];
    };
    element.onpointermove = (event) => {
      if (press && Math.hypot(event.x - press.x, event.y - press.y) < LEAST_DRAG_PIXELS) return;
      press = undefined;
      const point = handle.held && this.viewport.pointUnder(event, handle.held);
      if (!point) return;
      handle.held = point;
      this.moved(handle.dragPoint, point);
      this.viewport.requestPaint();
    };
    element.onlostpointercapture = () => {
      handle.held = undefined;
      this.viewport.requestPaint();
    };
    this.overlay.append(element);
    return handle;
  }
}
