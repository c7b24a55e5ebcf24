// Sets a character up in a few clicks: what it does, its clips, its ground, and the whole scenario.
import type { Rig } from 'sinew/v1';
import { readClips, readLevel } from '../api/http';
import { unusedName } from '../model/authoring';
import { FLAT, course } from '../model/courses';
import { PRESETS, type Preset, legLengthOf, walks } from '../model/presets';
import type { Character, World } from '../model/world';
import type { Draft } from '../sources/draft';
import type { Project } from '../sources/project';
import { type Child, el, fill } from './dom';
import { button, fileButton } from './widgets';

interface Subject {
  project: Project;
  draft: Draft;
  character: Character;
  world: World;
}

type Action = (subject: Subject) => void | Promise<void>;

export interface SetUpListener {
  /** Runs it, and tells the user if it fails. */
  attempt(action: Promise<void>): void;
  tell(message: string): void;
}

const hint = (text: string): HTMLElement => el('p', { className: 'hint' }, text);
const buttons = (...children: Child[]): HTMLElement =>
  el('div', { className: 'kinds' }, ...children);

export class SetUpPanel {
  private subject: Subject | undefined;
  private drawn: Rig | undefined;

  constructor(
    private readonly host: HTMLElement,
    private readonly listener: SetUpListener,
  ) {}

  update(project: Project | undefined, world: World, character: Character | undefined): void {
    const draft = character && project?.player.drafts.get(character.rigName);
    this.subject = project && character && draft && { project, draft, character, world };
    const rig = draft && project?.edits.current.rigs[draft.rigLocation.rig];
    if (rig === this.drawn && this.host.firstChild) return;
    this.drawn = rig;
    fill(this.host, ...(rig ? this.draw(rig) : [hint('Open a model or a scenario to set it up.')]));
  }

  /** The subject is that of the moment of the click. */
  private act<T>(action: (subject: Subject, value: T) => void | Promise<void>): (value: T) => void {
    return (value) => {
      if (this.subject) this.listener.attempt(Promise.resolve(action(this.subject, value)));
    };
  }

  private draw(rig: Rig): Child[] {
    const hasRoles = rig.roles?.hips !== undefined;
    const press = (text: string, help: string, action: Action): HTMLButtonElement =>
      button(text, this.act<void>(action), help);
    const lay = (name: 'slope' | 'stairs') => (subject: Subject) => {
      const { skeleton } = subject.character;
      const ground = course(name, legLengthOf(skeleton), skeleton.forward, subject.world.up);
      subject.project.player.setGround(ground);
    };
    return [
      buttons(
        ...PRESETS.map((preset) =>
          Object.assign(
            press(preset.title, preset.help, (subject) => this.add(subject, preset)),
            { disabled: preset.isIn(rig) || (preset.needsRoles && !hasRoles) },
            { className: preset.isIn(rig) ? 'done' : '' },
          ),
        ),
      ),
      !hasRoles && hint('This rig has no humanoid roles. Click a bone on the left to give it IK.'),
      walks(rig) && hint('Steer with W, A, S and D, or the arrow keys. Hold Shift to run.'),
      el('h2', {}, 'Clips'),
      buttons(
        fileButton(
          'Add clips…',
          '.glb,.gltf,.vrma,.fbx,.bvh,.json',
          this.act((subject, files) => this.addClips(subject, files)),
        ),
      ),
      el('h2', {}, 'Ground'),
      buttons(
        press('Flat', 'An endless floor', ({ project }) => project.player.setGround(FLAT)),
        press('Slope', 'A ramp of 15°, up and down', lay('slope')),
        press('Stairs', 'Six steps up, and six down', lay('stairs')),
        fileButton(
          'Level…',
          '.glb,.gltf',
          this.act(async ({ project }, files) => {
            const levels = await Promise.all(files.map(readLevel));
            project.player.setGround({ meshes: levels.flatMap(({ meshes = [] }) => meshes) });
          }),
        ),
      ),
      el('h2', {}, 'Scenario'),
      buttons(
        press('Save scenario', 'The rigs, the ground, and all that you dragged and steered', (s) =>
          s.project.saveScenario(),
        ),
        press('Export as GLB', 'Downloads the motion, with the mesh', (s) =>
          s.project.exportTake(),
        ),
      ),
    ];
  }

  private add({ project: { player }, draft, character }: Subject, preset: Preset): void {
    preset.addTo(draft.rig);
    draft.touch();
    for (const [slot, target] of Object.entries(preset.targets?.(character.skeleton) ?? {}))
      player.overrides.set(character.id, `target ${slot}`, { targets: { [slot]: target } });
    if (walks(draft.rig)) player.playing = player.timeline.length > 1;
  }

  private async addClips({ draft }: Subject, files: File[]): Promise<void> {
    for (const file of files) {
      const { clips: added = [] } = await readClips(file, draft.rigLocation);
      const clips = [...(draft.rig.clips ?? [])];
      for (const clip of added) {
        const taken = clips.map(({ name }) => name);
        clips.push({ ...clip, name: unusedName(clip.name ?? 'clip', taken) });
      }
      draft.rig.clips = clips;
      draft.touch();
      const names = clips.slice(-added.length).map(({ name }) => name);
      this.listener.tell(`Added ${names.length > 5 ? `${names.length} clips` : names.join(', ')}`);
    }
  }
}
