// Authoring: new solvers, the chosen bone's joint, and every setting of the rig.
import type { Chain, Joint } from 'sinew/v1';
import { type RigEdit, editRig, messageOf } from '../api/http';
import type { Schema } from '../api/schema';
import { type SolverKind, addSolver } from '../model/authoring';
import { Skeleton, ancestorsOf } from '../model/skeleton';
import type { Draft } from '../sources/draft';
import { button, choice, row } from './widgets';
import { type Child, byId, el, fill } from './dom';
import { Form } from './form';

const KINDS: [SolverKind, title: string, help: string][] = [
  ['lookAt', 'Look-at', 'The tip watches a target, like a head'],
  ['limb', 'Limb', 'The tip reaches a target with two bones, like a hand or a foot'],
  ['chain', 'Chain', 'The tip reaches a target with any number of joints, like a tail'],
  ['aim', 'Aim', 'The tip points at a target, like a barrel'],
];

export interface RigPanelListener {
  /** These new slots want targets. */
  added(slots: string[]): void;
  tell(message: string): void;
}

export class RigPanel {
  private readonly form: Form;
  private readonly jointForm: Form;
  private readonly joint = el('div');
  private readonly settings = el('div');
  private draft: Draft | undefined;
  private tip = '';
  private root = '';

  constructor(
    schema: Schema,
    private readonly listener: RigPanelListener,
  ) {
    // Both can show one joint, so a change in either draws the other again.
    this.form = new Form(schema, (field) => {
      this.draft?.touch(field);
      this.redrawJoint();
    });
    this.jointForm = new Form(schema, (field) => {
      this.draft?.touch(field && `${this.tip} ${field}`);
      this.redrawSettings();
    });
  }

  update(draft: Draft | undefined, tip: string): void {
    if (draft === this.draft && tip === this.tip) return;
    if (tip !== this.tip) this.root = '';
    [this.draft, this.tip] = [draft, tip];
    this.redraw();
  }

  /** Has the engine change the rig. */
  async edit(edit: RigEdit): Promise<void> {
    const { draft } = this;
    if (!draft) return;
    try {
      const edited = await editRig(draft.rig, draft.rigLocation, edit);
      draft.rig = { ...edited, clips: draft.rig.clips };
    } catch (error) {
      this.listener.tell(messageOf(error));
    }
    draft.touch();
    this.redraw();
  }

  redraw(): void {
    const { draft } = this;
    const nodes = draft ? Skeleton.of({ ...draft.rig }).nodes : [];
    fill(byId('names'), ...nodes.map(({ name }) => el('option', { value: name })));
    fill(byId('author'), ...(draft ? this.drawAdder(draft) : []));
    if (!draft)
      return fill(
        byId('rig'),
        el('p', { className: 'hint' }, 'Only a rig that a file starts with can be edited.'),
      );
    fill(
      byId('rig'),
      ...this.drawChains(draft),
      this.joint,
      el('h2', {}, 'Settings'),
      this.settings,
    );
    this.redrawJoint();
    this.redrawSettings();
  }

  private redrawJoint(): void {
    fill(this.joint, ...(this.draft ? this.drawJoint(this.draft) : []));
  }

  private redrawSettings(): void {
    const omitted = ['bones', 'clips', 'skins', 'meshHitboxes'];
    fill(this.settings, this.draft && this.form.draw('.sinew.v1.Rig', this.draft.rig, '', omitted));
  }

  private drawAdder(draft: Draft): Child[] {
    const tip = Skeleton.of({ ...draft.rig }).find(this.tip);
    if (!tip) return [el('p', { className: 'hint' }, 'Click a bone to give it IK or limits.')];
    const root = choice(
      'root',
      [
        '',
        ...ancestorsOf(tip)
          .map(({ name }) => name)
          .reverse(),
      ],
      (name) => {
        this.root = name;
      },
    );
    root.show(this.root);
    fill(root.element.children[0] ?? root.element, 'automatic');
    return [
      row('tip', 'The bone that reaches or looks', el('b', {}, tip.name)),
      row('root', 'The first bone that turns', root.element),
      el(
        'div',
        { className: 'kinds' },
        ...KINDS.map(([kind, title, help]) =>
          button(title, () => void this.add(draft, kind), help),
        ),
      ),
    ];
  }

  private async add(draft: Draft, kind: SolverKind): Promise<void> {
    const { set, slots } = addSolver(draft.rig, kind, this.root, this.tip, draft.check.slots ?? []);
    for (const path of ['', '.solvers[0]', `.solvers[0].${kind}`])
      this.form.unfolded.add(`sets[${set}]${path}`);
    if (kind === 'chain') await this.edit({ action: 'build-chain', set, solver: 0 });
    draft.touch();
    this.redraw();
    this.listener.added(slots);
  }

  private addJoint(draft: Draft, chain: Chain): void {
    const joints = (chain.joints ??= []);
    if (!this.tip || joints.some(({ bone }) => bone === this.tip)) return;
    joints.push({ bone: this.tip });
    draft.touch();
    this.redraw();
  }

  private drawChains(draft: Draft): Child[] {
    const rows = (draft.rig.sets ?? []).flatMap(({ solvers = [] }, set) =>
      solvers.flatMap(({ chain }, solver) =>
        chain?.tip
          ? [
              row(
                chain.tip,
                '',
                button(
                  'Build',
                  () => void this.edit({ action: 'build-chain', set, solver }),
                  'List the joints from root to tip, keeping their settings',
                ),
                button(
                  'Add',
                  () => {
                    this.addJoint(draft, chain);
                  },
                  'Append the selected bone to the joints',
                ),
                button(
                  'Suggest hinges',
                  () => void this.edit({ action: 'suggest-hinges', set, solver }),
                  'Give each free joint an axis',
                ),
              ),
            ]
          : [],
      ),
    );
    return rows.length > 0 ? [el('h2', {}, 'Chains'), ...rows] : [];
  }

  /** A chain's own entry for a bone outranks the rig's, so that is the one to edit. */
  private drawJoint(draft: Draft): Child[] {
    const { rig } = draft;
    if (!rig.bones?.some(({ name }) => name === this.tip)) return [];
    const own = (rig.sets ?? [])
      .flatMap((set) => set.solvers ?? [])
      .flatMap((solver) => solver.chain?.joints ?? []);
    const joint = [
      ...own.filter((entry) => Object.keys(entry).length > 1),
      ...(rig.joints ?? []),
    ].find(({ bone }) => bone === this.tip);
    const create = (settings: Joint) => (): void => {
      (rig.joints ??= []).push({ bone: this.tip, ...settings });
      draft.touch();
      this.redraw();
    };
    for (const part of ['limit', 'twist', 'slide']) this.jointForm.unfolded.add(`joint.${part}`);
    return [
      el('h2', {}, `Joint · ${this.tip}`),
      joint
        ? this.jointForm.draw('.sinew.v1.Joint', joint, 'joint', ['bone'])
        : row(
            'free',
            '',
            button(
              'Make a hinge',
              create({ hinge: 'X', limit: { minDegrees: -90, maxDegrees: 90 } }),
            ),
            button('Make a slide', create({ slide: { axis: { x: 1 }, min: 0, max: 1 } })),
            button('Add a cone', create({ coneDegrees: 45 })),
          ),
    ];
  }
}
