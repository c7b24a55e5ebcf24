// A demo's own words and controls.
import { MathUtils } from 'three';
import type { DemoContext, Guide, DemoWidget } from '../demos/guide';
import { Bindings } from './bindings';
import { button, number, row, toggle } from './widgets';
import { el, fill } from './dom';

export class DemoPanel {
  private guide: Guide | undefined;
  private context: DemoContext | undefined;
  private bindings = new Bindings<DemoContext>();

  constructor(private readonly host: HTMLElement) {}

  update(guide: Guide | undefined, context: DemoContext | undefined): void {
    this.context = context;
    if (guide !== this.guide) {
      this.guide = guide;
      this.bindings = new Bindings();
      fill(
        this.host,
        guide && el('p', { className: 'hint' }, guide.about),
        ...(guide?.widgets ?? []).map((widget) => row(widget.title, '', this.drawWidget(widget))),
      );
    }
    if (!context) return;
    this.bindings.refresh(context);
    guide?.follow?.(context);
  }

  private drawWidget(widget: DemoWidget): HTMLElement {
    const { bindings } = this;
    const act = (action: (context: DemoContext) => void): void =>
      this.context && action(this.context);
    if ('press' in widget) return button(widget.text, () => act(widget.press));
    if ('isOn' in widget) {
      const turn = (on: boolean): void => act((context) => widget.turn(context, on));
      return bindings.bind(toggle(widget.title, turn), widget.isOn);
    }
    const set = (value?: number): void =>
      act(
        (context) =>
          value === undefined || widget.set(context, MathUtils.clamp(value, ...widget.range)),
      );
    return bindings.bind(number(widget.title, widget, set), widget.get);
  }
}
