// An editor for any message of the API, drawn from its description.
import { type Field, type Schema, defaultOf, rangeOf } from '../api/schema';
import { type Widget, button, choice, number, row, toggle } from './widgets';
import { type Child, el, fill } from './dom';

type Message = Record<string, unknown>;

function shown<T>(widget: Widget<T>, value: T): HTMLElement {
  widget.show(value);
  return widget.element;
}

/** For what has no fields to list: maps, lists of plain values, and custom stages' settings. */
function jsonBox(label: string, value: unknown, set: (value: unknown) => void): HTMLElement {
  const box = el('input', {
    ariaLabel: label,
    placeholder: 'JSON',
    value: JSON.stringify(value) ?? '',
  });
  box.onchange = () => {
    try {
      set(box.value ? JSON.parse(box.value) : undefined);
      box.setCustomValidity('');
    } catch {
      box.setCustomValidity('This is not JSON.');
    }
  };
  return box;
}

export class Form {
  /** The paths of the sections that are unfolded. */
  readonly unfolded = new Set<string>();

  /** `changed` gets the path of a number, whose changes come in runs. */
  constructor(
    private readonly schema: Schema,
    private readonly changed: (field?: string) => void,
  ) {}

  /** Edits `message` in place. `path` is its place in the rig, and labels its inputs. */
  draw(type: string, message: object, path: string, omit: string[] = []): HTMLElement {
    const element = el('div', { className: 'form' });
    const fields = (this.schema.messages.get(type) ?? []).filter(({ key }) => !omit.includes(key));
    const values = message as Message;
    const redraw = (): void => {
      const excluded = (field: Field): boolean =>
        field.oneof !== undefined &&
        fields.some(
          (other) => other !== field && other.oneof === field.oneof && other.key in values,
        );
      const offered = fields.filter((field) => !excluded(field));
      const addable = offered.filter(
        (field) =>
          this.schema.messages.has(field.type) && (field.repeated || !(field.key in values)),
      );
      fill(
        element,
        ...offered.flatMap((field) =>
          this.drawField(field, values, path ? `${path}.${field.key}` : field.key, redraw),
        ),
        addable.length > 0 &&
          el(
            'div',
            { className: 'adders' },
            ...addable.map((field) =>
              button(
                `+ ${field.title}`,
                () => {
                  const at = path ? `${path}.${field.key}` : field.key;
                  const list = (values[field.key] ?? []) as object[];
                  this.unfolded.add(field.repeated ? `${at}[${list.length}]` : at);
                  values[field.key] = field.repeated ? [...list, {}] : {};
                  redraw();
                  this.changed();
                },
                field.help,
              ),
            ),
          ),
      );
    };
    redraw();
    return element;
  }

  private drawField(field: Field, message: Message, path: string, redraw: () => void): Child[] {
    const value = message[field.key];
    const set = (next: unknown): void => {
      if (next === undefined) Reflect.deleteProperty(message, field.key);
      else message[field.key] = next;
      this.changed(typeof next === 'number' || field.kind === 'real' ? path : undefined);
    };
    if (!this.schema.messages.has(field.type))
      return [row(field.title, field.help, this.drawInput(field, value, path, set))];

    const replace = (next: unknown): void => {
      set(next);
      redraw();
    };
    if (!field.repeated)
      return [
        value !== undefined &&
          this.drawSection(field, field.title, value as Message, path, () => replace(undefined)),
      ];
    const items = (value ?? []) as Message[];
    return items.map((item, i) => {
      const name = [item.name, item.bone].find((text) => typeof text === 'string') ?? String(i);
      const rest = items.toSpliced(i, 1);
      return this.drawSection(
        field,
        `${field.title.replace(/s$/, '')} · ${name}`,
        item,
        `${path}[${i}]`,
        () => replace(rest.length > 0 ? rest : undefined),
      );
    });
  }

  private drawInput(
    field: Field,
    value: unknown,
    path: string,
    set: (value: unknown) => void,
  ): HTMLElement {
    const fallback = defaultOf(field);
    if (field.repeated || field.kind === 'message') return jsonBox(path, value, set);
    if (field.kind === 'bool')
      return shown(toggle(path, set), (value as boolean | undefined) ?? fallback === 'true');
    if (field.kind === 'enum') {
      const options = this.schema.enums.get(field.type) ?? [];
      return shown(choice(path, options, set), (value as string | undefined) ?? options[0] ?? '');
    }
    if (field.kind === 'string') {
      const box = el('input', {
        ariaLabel: path,
        value: (value as string | undefined) ?? '',
        onchange: () => set(box.value || undefined),
      });
      box.setAttribute('list', 'names');
      return box;
    }
    return shown(
      number(path, { range: rangeOf(field), whole: field.kind === 'whole', fallback }, set),
      value as number | undefined,
    );
  }

  /** Its fields are drawn when it is first unfolded. */
  private drawSection(
    field: Field,
    title: string,
    message: Message,
    path: string,
    remove: () => void,
  ): HTMLElement {
    const remover = el(
      'button',
      { className: 'remove', ariaLabel: `Remove ${path}`, onclick: remove },
      '×',
    );
    const section = el(
      'details',
      { open: this.unfolded.has(path) },
      el('summary', { title: field.help }, title, remover),
    );
    const follow = (): void => {
      if (section.open) this.unfolded.add(path);
      else this.unfolded.delete(path);
      if (section.open && section.children.length === 1)
        section.append(this.draw(field.type, message, path));
    };
    section.ontoggle = follow;
    follow();
    return section;
  }
}
