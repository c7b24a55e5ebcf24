// The chosen session: why each set has the weight that it has, and the inputs that decide it.
import type {
  Control as Switch,
  ControllerState,
  IkSet,
  SessionUpdate,
  SetDiagnostics,
} from '../api/messages';
import type { Character } from '../model/world';
import { type Control, choice, number, row, toggle } from './controls';
import { type Child, el, fill, setText } from './dom';

type Change = (session: string, key: string, update: SessionUpdate) => void;

export class SessionPanel {
  private built: Character | undefined;
  private refreshers: ((character: Character) => void)[] = [];

  constructor(
    private readonly host: HTMLElement,
    private readonly change: Change,
  ) {}

  update(character: Character | undefined, editable: boolean): void {
    const { built } = this;
    if (
      character?.rig !== built?.rig ||
      character?.id !== built?.id ||
      character?.result.sets?.length !== built?.result.sets?.length
    ) {
      this.built = character;
      this.refreshers = [];
      fill(
        this.host,
        character &&
          el(
            'fieldset',
            { disabled: !editable },
            ...this.drawSets(character),
            ...this.drawInputs(character),
          ),
      );
    }
    if (character) for (const refresh of this.refreshers) refresh(character);
  }

  private bind<T>(control: Control<T>, read: (character: Character) => T): HTMLElement {
    this.refreshers.push((character) => control.show(read(character)));
    return control.element;
  }

  private drawSets(character: Character): Child[] {
    const sets = character.result.sets ?? [];
    if (sets.length > 0) return sets.map((set, i) => this.drawSet(character, set, i));
    return [
      el(
        'p',
        { className: 'hint' },
        character.rig.sets?.length
          ? 'No IK is running: the rig fails its check.'
          : 'This rig has no IK yet. Click a bone on the left, then choose what it should do.',
      ),
    ];
  }

  private drawSet({ id, rig }: Character, first: SetDiagnostics, index: number): HTMLElement {
    const set = first.name ?? '';
    const settings: IkSet = rig.sets?.[index] ?? {};
    const live = (render: (now: SetDiagnostics) => void): number =>
      this.refreshers.push(({ result }) => render(result.sets?.[index] ?? {}));
    const control = (part: Omit<Switch, 'set'>): void =>
      this.change(id, JSON.stringify([set, part.solver, part.processor, 'weight' in part]), {
        controls: [{ set, ...part }],
      });
    const given = ({ inputs }: Character, part: Omit<Switch, 'set'>): Switch | undefined =>
      inputs.controls?.find(
        (one) => one.set === set && one.solver === part.solver && one.processor === part.processor,
      );
    const onOff = (label: string, part: Omit<Switch, 'set'>, usual = true): HTMLElement =>
      this.bind(
        toggle(label, (active) => control({ ...part, active })),
        (now) => given(now, part)?.active ?? usual,
      );

    const weight = el('output', { ariaLabel: `${set} final weight` });
    const [applied, final] = [el('div'), el('i')];
    const held = el('p', { className: 'held' });
    live((now) => {
      setText(weight, (now.finalWeight ?? 0).toFixed(2));
      applied.style.width = `${100 * (now.appliedWeight ?? 0)}%`;
      final.style.left = `${100 * (now.finalWeight ?? 0)}%`;
      setText(held, now.heldBy ? `Held at zero by: ${now.heldBy}` : '');
    });

    const processors = (first.processors ?? []).map(({ name = '', label = '' }, i) => {
      const result = el('output');
      const line = el(
        'label',
        { className: 'processor' },
        onOff(name, { processor: name }, settings.processors?.[i]?.active),
        el('span', {}, name, name !== label && el('small', {}, label)),
        result,
      );
      live((now) => {
        const { result: value, state = '' } = now.processors?.[i] ?? {};
        setText(result, value?.toFixed(2) ?? state.toLowerCase());
        line.classList.toggle('holding', now.heldBy === name);
      });
      return line;
    });
    const solvers = (first.solvers ?? []).map(({ name = '' }, i) => {
      const [outcome, status] = [
        el('output', { ariaLabel: `${set} ${name} outcome` }),
        el('small', { className: 'status' }),
      ];
      live((now) => {
        const solver = now.solvers?.[i] ?? {};
        setText(outcome, (solver.outcome ?? '').toLowerCase().replaceAll('_', ' '));
        const parts = solver.parts?.map((part) => `${part.name}: ${part.status}`);
        setText(status, parts?.join('\n') ?? solver.status ?? '');
        outcome.className = `outcome ${solver.outcome ?? ''}`;
      });
      return el(
        'label',
        { className: 'solver' },
        onOff(`${set} ${name}`, { solver: name }, settings.solvers?.[i]?.active),
        el('span', {}, name),
        outcome,
        status,
      );
    });

    return el(
      'section',
      { className: 'set' },
      el(
        'label',
        { className: 'title' },
        onOff(set, {}, settings.active),
        el('span', {}, set),
        weight,
      ),
      el(
        'div',
        {
          className: 'meter',
          title: 'The bar is the applied weight, which fades toward the mark.',
        },
        applied,
        final,
      ),
      row(
        'weight',
        "This session's own weight for the set",
        this.bind(
          number(`${set} weight`, { range: [0, 1] }, (value) => control({ weight: value ?? 1 })),
          (now) => given(now, {})?.weight ?? settings.weight ?? 1,
        ),
      ),
      ...processors,
      ...solvers,
      held,
    );
  }

  private drawInputs({ id, rig }: Character): Child[] {
    const parameters = (rig.parameters ?? []).map(({ name = '', type = 'FLOAT', initial = 0 }) => {
      const set = (value = initial): void =>
        this.change(id, `parameter ${name}`, { parameters: { [name]: value } });
      const read = ({ inputs }: Character): number =>
        new Map(Object.entries(inputs.parameters ?? {})).get(name) ?? initial;
      if (type === 'BOOL' || type === 'TRIGGER')
        return row(
          name,
          '',
          this.bind(
            toggle(name, (on) => set(Number(on))),
            (now) => read(now) !== 0,
          ),
        );
      const whole = type === 'INT';
      return row(
        name,
        '',
        this.bind(
          number(
            name,
            { whole, range: [Math.min(0, initial), Math.max(whole ? 10 : 1, initial)] },
            set,
          ),
          read,
        ),
      );
    });
    const tell = (key: keyof ControllerState, value: string | number): void =>
      this.change(id, key, { controller: { [key]: value } });
    const { states, modes, stances } = rig.controller ?? {};
    const names = (
      [
        ['state', states],
        ['mode', modes],
        ['stance', stances],
      ] as const
    ).map(
      ([key, options]) =>
        options &&
        row(
          key,
          '',
          this.bind(
            choice(key, ['', ...options], (value) => tell(key, value)),
            (now) => now.inputs.controller?.[key] ?? '',
          ),
        ),
    );
    const variants = (
      [
        ['profile', states],
        ['ability', modes],
      ] as const
    ).map(
      ([key, options]) =>
        options &&
        row(
          key,
          '',
          this.bind(
            number(key, { whole: true }, (value) => tell(key, value ?? 0)),
            (now) => now.inputs.controller?.[key] ?? 0,
          ),
        ),
    );
    const tags = (rig.tags ?? []).map((tag) =>
      row(
        tag,
        'A tag',
        this.bind(
          toggle(tag, (on) => this.change(id, `tag ${tag}`, { tags: { [tag]: on } })),
          (now) => now.inputs.tags?.[tag] === true,
        ),
      ),
    );
    const global = number('global weight', { range: [0, 1] }, (value) =>
      this.change(id, 'global', { globalWeight: value ?? 1 }),
    );

    return [
      el('h2', {}, 'Inputs'),
      row(
        'global weight',
        'Scales every set',
        this.bind(global, (now) => now.inputs.globalWeight ?? 1),
      ),
      ...parameters,
      ...names,
      ...variants,
      ...tags,
    ];
  }
}
