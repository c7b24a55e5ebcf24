// A demo's own words and controls.
import { MathUtils } from 'three';
import type { Desk, Guide, Knob } from '../demos/guide';
import { Bindings } from './bindings';
import { button, number, row, toggle } from './controls';
import { el, fill } from './dom';

export class DemoPanel {
  private guide: Guide | undefined;
  private desk: Desk | undefined;
  private bindings = new Bindings<Desk>();

  constructor(private readonly host: HTMLElement) {}

  update(guide: Guide | undefined, desk: Desk | undefined): void {
    this.desk = desk;
    if (guide !== this.guide) {
      this.guide = guide;
      this.bindings = new Bindings();
      fill(
        this.host,
        guide && el('p', { className: 'hint' }, guide.about),
        ...(guide?.knobs ?? []).map((knob) => row(knob.title, '', this.drawKnob(knob))),
      );
    }
    if (desk) this.bindings.refresh(desk);
  }

  private drawKnob(knob: Knob): HTMLElement {
    const { bindings } = this;
    const act = (action: (desk: Desk) => void): void => this.desk && action(this.desk);
    if ('press' in knob) return button(knob.text, () => act(knob.press));
    if ('isOn' in knob) {
      const turn = (on: boolean): void => act((desk) => knob.turn(desk, on));
      return bindings.bind(toggle(knob.title, turn), knob.isOn);
    }
    const set = (value?: number): void =>
      act((desk) => value === undefined || knob.set(desk, MathUtils.clamp(value, ...knob.range)));
    return bindings.bind(number(knob.title, knob, set), knob.get);
  }
}
