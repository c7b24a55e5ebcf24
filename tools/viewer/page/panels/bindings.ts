// The parts of a panel that follow each new frame, without being built again.
import type { Control } from './controls';

export class Bindings<Subject> {
  private readonly refreshers: ((subject: Subject) => void)[] = [];

  follow(refresh: (subject: Subject) => void): void {
    this.refreshers.push(refresh);
  }

  bind<T>(control: Control<T>, read: (subject: Subject) => T): HTMLElement {
    this.follow((subject) => control.show(read(subject)));
    return control.element;
  }

  refresh(subject: Subject): void {
    for (const refresh of this.refreshers) refresh(subject);
  }
}
