// The parts of a panel that follow each new frame, without being built again.
import type { Widget } from './widgets';

export class Bindings<Subject> {
  private readonly refreshers: ((subject: Subject) => void)[] = [];

  follow(refresh: (subject: Subject) => void): void {
    this.refreshers.push(refresh);
  }

  bind<T>(widget: Widget<T>, read: (subject: Subject) => T): HTMLElement {
    this.follow((subject) => widget.show(read(subject)));
    return widget.element;
  }

  refresh(subject: Subject): void {
    for (const refresh of this.refreshers) refresh(subject);
  }
}
