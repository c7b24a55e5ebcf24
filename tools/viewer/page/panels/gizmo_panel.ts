// Hides, colours and sizes each kind of gizmo. The browser remembers what the user chose.
import type { Style } from '../gizmos/painter';
import { el, fill } from './dom';

const keyOf = (title: string): string => `gizmo ${title}`;

function recall(title: string, style: Style): void {
  try {
    Object.assign(style, JSON.parse(localStorage.getItem(keyOf(title)) ?? '{}'));
  } catch {
    // Without storage, the defaults do.
  }
}

export function drawGizmoPanel(
  host: HTMLElement,
  styles: [string, Style][],
  changed: () => void,
): void {
  fill(
    host,
    ...styles.map(([title, style]) => {
      recall(title, style);
      const shown = el('input', { type: 'checkbox', checked: style.shown, ariaLabel: title });
      const colour = el('input', {
        type: 'color',
        value: style.colour,
        ariaLabel: `${title} colour`,
      });
      const size = el('input', {
        type: 'range',
        min: '0.25',
        max: '3',
        step: '0.05',
        value: String(style.size),
        ariaLabel: `${title} size`,
      });
      const oninput = (): void => {
        Object.assign(style, {
          shown: shown.checked,
          colour: colour.value,
          size: size.valueAsNumber,
        });
        changed();
        localStorage.setItem(keyOf(title), JSON.stringify(style));
      };
      return el(
        'div',
        { className: 'gizmo', oninput },
        el('label', {}, shown, title),
        colour,
        size,
      );
    }),
  );
}
