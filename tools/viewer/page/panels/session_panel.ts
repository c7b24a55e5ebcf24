// The chosen session: why each set has the weight that it has, and the inputs that decide it.
import type { Control, ControllerState, IkSet, SessionUpdate, SetDiagnostics } from 'sinew/v1';
import { blendPointsOn } from '../model/animation';
import { whyHeld } from '../model/hold';
import type { Character } from '../model/world';
import type { Player } from '../sources/player';
import { drawAnimation } from './animation_panel';
import { Bindings } from './bindings';
import { WEIGHT, button, choice, number, row, toggle } from './widgets';
import { type Child, el, fill, setText } from './dom';
import { drawGuard } from './guard_panel';

export class SessionPanel {
  private built: Character | undefined;
  private readonly chosenStates = new Map<string, string>();
  private bindings = new Bindings<Character>();

  /** Without a player, it can only be looked at. */
  constructor(
    private readonly host: HTMLElement,
    private readonly player: () => Player | undefined,
  ) {}

  update(character: Character | undefined): void {
    const { built } = this;
    if (
      character?.rig !== built?.rig ||
      character?.id !== built?.id ||
      character?.result.sets?.length !== built?.result.sets?.length
    ) {
      this.built = character;
      this.bindings = new Bindings();
      fill(
        this.host,
        character &&
          el(
            'fieldset',
            { disabled: !this.player() },
            character.rig.guard &&
              drawGuard(this.bindings, (guarded) =>
                this.change(character.id, 'guarded', { guarded }),
              ),
            ...this.drawSets(character),
            ...this.drawAnimation(character),
            ...this.drawInputs(character),
          ),
      );
    }
    if (character) this.bindings.refresh(character);
  }

  private change(id: string, key: string, update: SessionUpdate): void {
    this.player()?.overrides.set(id, key, update);
  }

  private drawAnimation({ id, rig }: Character): Child[] {
    return drawAnimation(rig, this.bindings, {
      chosen: this.chosenStates,
      command: (play) => this.player()?.command(id, { play: [play] }),
      setWeight: (layer, weight) =>
        this.change(id, `layer ${layer}`, { play: [{ layer, weight }] }),
    });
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
          : 'This rig has no IK yet. Try the Set up tab, or click a bone on the left.',
      ),
    ];
  }

  private drawSet({ id, rig }: Character, first: SetDiagnostics, index: number): HTMLElement {
    const set = first.name ?? '';
    const settings: IkSet = rig.sets?.[index] ?? {};
    const live = (render: (now: SetDiagnostics) => void): void =>
      this.bindings.follow(({ result }) => render(result.sets?.[index] ?? {}));
    const control = (part: Omit<Control, 'set'>): void =>
      this.player()?.overrides.setControl(id, { set, ...part });
    const given = ({ inputs }: Character, part: Omit<Control, 'set'>): Control | undefined =>
      inputs.controls?.find(
        (one) => one.set === set && one.solver === part.solver && one.processor === part.processor,
      );
    const onOff = (label: string, part: Omit<Control, 'set'>, usual = true): HTMLElement =>
      this.bindings.bind(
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
    });
    this.bindings.follow((now) =>
      setText(held, whyHeld(now, index, now.result.sets?.[index] ?? {})),
    );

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
        this.bindings.bind(
          number(`${set} weight`, WEIGHT, (value) => control({ weight: value ?? 1 })),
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
      const set = (value = initial): void => this.player()?.overrides.setParameter(id, name, value);
      const read = ({ inputs }: Character): number =>
        new Map(Object.entries(inputs.parameters ?? {})).get(name) ?? initial;
      if (type === 'TRIGGER') {
        const fire = button('Fire', () =>
          this.player()?.command(id, { parameters: { [name]: 1 } }),
        );
        fire.ariaLabel = `Fire ${name}`;
        const waiting = el('small');
        this.bindings.follow((now) =>
          setText(waiting, read(now) ? 'set, until a transition uses it' : ''),
        );
        return row(name, 'A trigger', fire, waiting);
      }
      if (type === 'BOOL')
        return row(
          name,
          '',
          this.bindings.bind(
            toggle(name, (on) => set(Number(on))),
            (now) => read(now) !== 0,
          ),
        );
      const whole = type === 'INT';
      const known = [0, whole ? 10 : 1, initial, ...blendPointsOn(rig, name)];
      return row(
        name,
        '',
        this.bindings.bind(
          number(name, { whole, range: [Math.min(...known), Math.max(...known)] }, set),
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
          this.bindings.bind(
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
          this.bindings.bind(
            number(key, { whole: true }, (value) => tell(key, value ?? 0)),
            (now) => now.inputs.controller?.[key] ?? 0,
          ),
        ),
    );
    const tags = (rig.tags ?? []).map((tag) =>
      row(
        tag,
        'A tag',
        this.bindings.bind(
          toggle(tag, (on) => this.change(id, `tag ${tag}`, { tags: { [tag]: on } })),
          (now) => now.inputs.tags?.[tag] === true,
        ),
      ),
    );
    const global = number('global weight', WEIGHT, (value) =>
      this.change(id, 'global', { globalWeight: value ?? 1 }),
    );

    return [
      el('h2', {}, 'Inputs'),
      row(
        'global weight',
        'Scales every set',
        this.bindings.bind(global, (now) => now.inputs.globalWeight ?? 1),
      ),
      ...parameters,
      ...names,
      ...variants,
      ...tags,
    ];
  }
}
