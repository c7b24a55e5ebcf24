// The buttons that float over targets and poles, and drag them across the view.
import type { Vector3 } from 'three';
import type { DragPoint } from '../model/drag_points';
import { el } from '../panels/dom';
import type { Viewport } from './viewport';

interface Handle {
  element: HTMLElement;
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

  pin(): void {
    for (const { element, dragPoint, held } of this.handles.values())
      this.viewport.pin(element, held ?? dragPoint.position);
  }

  private create(dragPoint: DragPoint): Handle {
    const element = el(
      'button',
      { ariaLabel: `Drag ${dragPoint.name}` },
      el('span', {}, dragPoint.name),
    );
    const handle: Handle = { element, dragPoint, held: undefined };
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      handle.held = handle.dragPoint.position;
      this.moved(handle.dragPoint, handle.held);
    };
    element.onpointermove = (event) => {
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
