// Labelled inputs.
import { type Child, el } from './dom';

export interface Widget<T> {
  element: HTMLElement;
  /** Shows a value that came from elsewhere, unless the user is in the middle of giving one. */
  show(value: T): void;
}

export const button = (text: string, onclick: () => void, title = ''): HTMLButtonElement =>
  el('button', { onclick, title }, text);

export function fileButton(text: string, accept: string, chosen: (files: File[]) => void): Node {
  const input = el('input', {
    type: 'file',
    accept,
    multiple: true,
    hidden: true,
    ariaLabel: text,
  });
  input.onchange = () => {
    const files = [...(input.files ?? [])];
    input.value = '';
    if (files.length > 0) chosen(files);
  };
  const parts = new DocumentFragment();
  parts.append(
    button(text, () => input.click()),
    input,
  );
  return parts;
}

export const row = (title: string, help: string, ...inputs: Child[]): HTMLElement =>
  el('div', { className: 'row', title: help }, el('span', {}, title), ...inputs);

/** How long an input keeps what the user gave it, while that goes to the engine and back. */
const ECHO_MILLISECONDS = 600;

function guarded<T>(element: HTMLElement, show: (value: T) => void): Widget<T> {
  let touched = -Infinity;
  element.addEventListener('input', () => {
    touched = performance.now();
  });
  return {
    element,
    show: (value) => {
      if (performance.now() - touched > ECHO_MILLISECONDS) show(value);
    },
  };
}

export function toggle(label: string, changed: (on: boolean) => void): Widget<boolean> {
  const box = el('input', {
    type: 'checkbox',
    ariaLabel: label,
    oninput: () => changed(box.checked),
  });
  return guarded(box, (on) => {
    box.checked = on;
  });
}

/** The choice "" is shown as "none". */
export function choice(
  label: string,
  options: string[],
  changed: (option: string) => void,
): Widget<string> {
  const select = el(
    'select',
    { ariaLabel: label, oninput: () => changed(select.value) },
    ...options.map((value) => el('option', { value }, value || 'none')),
  );
  return guarded(select, (option) => {
    select.value = option;
  });
}

export interface NumberOptions {
  range?: [number, number];
  /** A number outside the range is refused, with a message. */
  bounded?: boolean;
  whole?: boolean;
  fallback?: string;
}

export const WEIGHT: NumberOptions = { range: [0, 1], bounded: true };

/** A box for any number, with a slider if there is a range. An emptied box gives `undefined`. */
export function number(
  label: string,
  { range, bounded, whole, fallback = '' }: NumberOptions,
  changed: (value: number | undefined) => void,
): Widget<number | undefined> {
  const box = el('input', {
    type: 'number',
    step: whole ? '1' : 'any',
    placeholder: fallback,
    ariaLabel: label,
    ...(bounded && range && { min: String(range[0]), max: String(range[1]) }),
  });
  const step = whole || (range && range[1] - range[0] > 20) ? '1' : '0.01';
  const slider =
    range &&
    el('input', {
      type: 'range',
      min: String(range[0]),
      max: String(range[1]),
      step,
      ariaLabel: `${label} slider`,
    });
  box.oninput = () => {
    if (box.validity.rangeOverflow || box.validity.rangeUnderflow) box.reportValidity();
    if (!box.validity.valid) return;
    if (slider) slider.value = box.value || fallback;
    changed(box.value ? box.valueAsNumber : undefined);
  };
  slider?.addEventListener('input', () => {
    box.value = slider.value;
    changed(slider.valueAsNumber);
  });
  return guarded(el('span', { className: 'number' }, slider, box), (value) => {
    if (document.activeElement !== box)
      box.value = value === undefined ? '' : String(Number(Number(value).toPrecision(6)));
    if (slider) slider.value = String(value ?? (fallback || 0));
  });
}
