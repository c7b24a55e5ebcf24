// What a session's guard found on the last tick.
import { amountOf, ruleOf } from '../model/violations';
import type { Character } from '../model/world';
import type { Bindings } from './bindings';
import { toggle } from './widgets';
import { el, fill, setText } from './dom';

export function drawGuard(bindings: Bindings<Character>, turn: (on: boolean) => void): HTMLElement {
  const count = el('output');
  const list = el('ul', { className: 'violations', ariaLabel: 'Violations found' });
  bindings.follow(({ violations }) => {
    setText(count, violations.length > 0 ? String(violations.length) : 'no violations');
    fill(
      list,
      ...violations.map((violation) =>
        el(
          'li',
          { className: violation.corrected ? 'corrected' : 'reported' },
          el('span', {}, `${violation.bone ?? violation.slot ?? 'session'}: ${ruleOf(violation)}`),
          el('small', {}, `by ${amountOf(violation)}`),
          el('output', {}, violation.corrected ? 'corrected' : 'reported'),
        ),
      ),
    );
  });
  const onOff = bindings.bind(toggle('guarded', turn), ({ inputs }) => inputs.guarded ?? true);
  return el(
    'section',
    { className: 'set' },
    el('label', { className: 'title' }, onOff, el('span', {}, 'guard'), count),
    list,
  );
}
