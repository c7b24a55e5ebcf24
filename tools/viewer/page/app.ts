// Joins a source of frames to the view and the panels.
import type { Problem } from 'sinew/v1';
import type { Vector2 } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { type Menu, type OpenedFile, messageOf } from './api/http';
import type { Schema } from './api/schema';
import { GUIDES } from './demos/guides';
import { dragPointsOf } from './model/drag_points';
import { Y, toVec3 } from './model/geometry';
import { legLengthOf, walks } from './model/presets';
import { type Character, World } from './model/world';
import { BoneTree } from './panels/bone_tree';
import { DemoPanel } from './panels/demo_panel';
import { byId, el, fill, setText } from './panels/dom';
import { drawGizmoPanel } from './panels/gizmo_panel';
import { drawLegend } from './panels/legend';
import { Notices } from './panels/notices';
import { RigPanel } from './panels/rig_panel';
import { SessionPanel } from './panels/session_panel';
import { SetUpPanel } from './panels/set_up_panel';
import { type Choice, moveChoiceTo } from './panels/source_menu';
import { startSteering } from './panels/steering';
import { PlaybackBar } from './panels/playback_bar';
import { WorkBar, ask, download } from './panels/work_bar';
import { loadModel } from './scene/skins';
import { View } from './scene/view';
import { Edits, historyOf } from './sources/edits';
import { followFile } from './sources/file';
import { type LiveListener, followScene } from './sources/live';
import type { Player } from './sources/player';
import { Project, type ProjectHost, workOf } from './sources/project';
import { Shelf } from './sources/shelf';

const NOTHING = new World({}, new Map(), {});

export class App implements LiveListener, ProjectHost {
  readonly tab = crypto.randomUUID();
  readonly outputs: Menu['outputs'];
  readonly ask = ask;
  readonly download = download;
  readonly rigPanel: RigPanel;
  private readonly view = new View(byId('view'), byId('overlay'), (dragPoint, position) => {
    if (this.player) dragPoint.moveTo(position, this.player.overrides);
  });
  private readonly tree = new BoneTree(
    byId('tree'),
    () => this.refresh(),
    () => this.refresh(),
  );
  private readonly sessionPanel = new SessionPanel(byId('session'), () => this.player);
  private readonly demoPanel = new DemoPanel(byId('demo'));
  private readonly playbackBar = new PlaybackBar(byId('playback'));
  private readonly notices = new Notices((fix) => void this.rigPanel.edit({ action: 'fix', fix }));
  private readonly sessions = el('select', { ariaLabel: 'Session', oninput: () => this.refresh() });
  private readonly setUpPanel = new SetUpPanel(byId('set-up'), this);
  private readonly workBar: WorkBar;
  private readonly shelf = new Shelf(this.tab);

  private source = new AbortController();
  private playback = new AbortController();
  private project: Project | undefined;
  /** The file that the project was just saved to, and goes on in. */
  private movingTo = '';
  private world = NOTHING;
  private fileProblems: Problem[] = [];
  private tickProblems: Problem[] = [];
  private sessionList = '';
  private framed = false;
  private slotsToFill: string[] = [];

  constructor(
    private readonly menu: Menu,
    schema: Schema,
  ) {
    this.outputs = menu.outputs;
    this.workBar = new WorkBar(byId('work'), menu.outputs.rig, () => {
      const { project, chosen } = this;
      if (project && chosen) this.attempt(project.saveRig(chosen.rigName));
    });
    startSteering((velocity) => this.steer(velocity));
    this.rigPanel = new RigPanel(schema, {
      added: (slots) => {
        this.slotsToFill = slots;
      },
      tell: (message) => this.notices.tell(message),
    });
    byId('sessions').append(this.sessions);
    byId('frame').onclick = () => this.view.frame(this.world);
    drawGizmoPanel(byId('gizmos'), this.view.gizmos.styles, () => this.refresh());
  }

  open(choice: Choice): void {
    this.source.abort();
    const { signal } = (this.source = new AbortController());
    this.view.guide = 'file' in choice ? GUIDES.get(choice.file) : undefined;
    if (!('file' in choice && choice.file === this.movingTo)) this.close();
    if ('scene' in choice) return void followScene(choice.scene, this, signal);
    void followFile(
      choice.file,
      {
        opened: (file) => this.play(choice.file, file, signal),
        showError: (message) => this.notices.showError('file', message),
      },
      signal,
    );
  }

  show(world: World, problems: Problem[], sessionCount: number): void {
    const hasNewRig = world.characters.some(
      ({ id, rig }) => rig !== (this.world.find(id)?.rig ?? rig),
    );
    this.world = world;
    // A tick's problems would be gone in a blink, so they stay until others come or a rig changes.
    if (problems.length > 0 || hasNewRig || world === NOTHING || !this.player?.playing)
      this.tickProblems = problems;
    this.listSessions(sessionCount);
    this.fillNewSlots();
    this.refresh();
    if (this.framed || world.characters.length === 0) return;
    this.view.frame(world, this.view.guide?.camera);
    this.framed = true;
  }

  showError(message: string): void {
    this.notices.showError('engine', message);
  }

  showAge(text: string): void {
    setText(byId('age'), text);
  }

  tell(message: string): void {
    this.notices.tell(message);
  }

  attempt(action: Promise<void>): void {
    action.catch((error: unknown) => this.tell(messageOf(error)));
  }

  edited(): void {
    const { project } = this;
    if (project) {
      const { edits, file } = project;
      this.shelf.put(file.path, edits.differsFromFile ? edits.history : undefined);
    }
    this.workBar.update(project);
    this.refresh();
  }

  moveTo(name: string): void {
    if (this.project) this.shelf.put(this.project.file.path, undefined);
    this.movingTo = name;
    moveChoiceTo(this.menu, name);
  }

  private get player(): Player | undefined {
    return this.project?.player;
  }

  private get chosen(): Character | undefined {
    return this.world.find(this.sessions.value);
  }

  private close(): void {
    this.playback.abort();
    [this.project, this.movingTo, this.fileProblems, this.framed] = [undefined, '', [], false];
    this.playbackBar.detach();
    this.workBar.update(undefined);
    this.notices.clear();
    this.showAge('');
    this.view.skins.setModels(new Map());
    this.show(NOTHING, [], 0);
  }

  private async play(name: string, file: OpenedFile, source: AbortSignal): Promise<void> {
    const { scenario, models, warnings, path } = file;
    const before = this.project;
    const edits =
      before?.edits ?? new Edits((await this.shelf.take(path)) ?? historyOf(workOf(scenario)));
    if (source.aborted) return;
    this.playback.abort();
    const { signal } = (this.playback = new AbortController());
    const { player } = (this.project = new Project(name, file, edits, this, before));
    [this.fileProblems, this.tickProblems, this.movingTo] = [warnings.problems ?? [], [], ''];
    this.edited();
    void this.loadModels(name, models).then((loaded) => {
      if (signal.aborted) return;
      this.view.skins.setModels(loaded);
      return player.run(this, signal);
    });
  }

  private async loadModels(file: string, rigs: string[]): Promise<Map<string, GLTF>> {
    const models = new Map<string, GLTF>();
    for (const rig of rigs) {
      try {
        models.set(rig, await loadModel(file, rig));
      } catch (error) {
        this.fileProblems.push({
          severity: 'SEVERITY_WARNING',
          path: rig,
          message: `its mesh does not load, so its bones are drawn: ${messageOf(error)}`,
        });
      }
    }
    return models;
  }

  /** `velocity` is in legs for each second, as the camera sees it. */
  private steer({ x, y }: Vector2): void {
    const { chosen, player, world } = this;
    if (!chosen || !player || !walks(chosen.rig)) return;
    const { right } = this.view.viewport;
    const velocity = Y.clone()
      .cross(right)
      .multiplyScalar(y)
      .addScaledVector(right, x)
      .transformDirection(world.worldToView.clone().invert())
      .multiplyScalar(Math.hypot(x, y) * legLengthOf(chosen.skeleton));
    player.command(chosen.id, { velocity: toVec3(velocity) });
  }

  private listSessions(total: number): void {
    const { characters, drawnCount } = this.world;
    const drawn = total > drawnCount ? `the first ${drawnCount} of ${total}` : `${total} sessions`;
    setText(byId('count'), total > characters.length ? drawn : '');
    const list = characters.map(({ id, rigName }) => `${id} ${rigName}`).join();
    if (list === this.sessionList) return;
    this.sessionList = list;
    const before = this.sessions.value;
    fill(
      this.sessions,
      ...characters.map(({ id, rigName }) =>
        el('option', { value: id, selected: id === before }, `${id} · ${rigName}`),
      ),
    );
  }

  private fillNewSlots(): void {
    const { chosen, player } = this;
    if (!chosen || !player || this.slotsToFill.length === 0) return;
    for (const dragPoint of dragPointsOf(this.world, chosen).filter(({ name }) =>
      this.slotsToFill.includes(name),
    )) {
      dragPoint.moveTo(dragPoint.position, player.overrides);
      this.slotsToFill = [];
    }
  }

  private refresh(): void {
    const { chosen, player } = this;
    const draft = chosen && player?.drafts.get(chosen.rigName);
    document.body.classList.toggle('read-only', !player);
    this.tree.update(chosen?.skeleton);
    this.view.draw(this.world, { character: chosen, bone: this.tree.lit });
    this.sessionPanel.update(chosen);
    this.demoPanel.update(this.view.guide, player && { world: this.world, player });
    drawLegend(byId('legend'), this.world);
    this.rigPanel.update(draft, this.tree.chosen);
    this.setUpPanel.update(this.project, this.world, chosen);
    this.playbackBar.update(player);
    const conflicts = (this.project?.edits.conflicts ?? []).map((path): Problem => ({
      severity: 'SEVERITY_WARNING',
      path,
      message: "the file has changed this too; your edit is shown, and Revert takes the file's",
    }));
    this.notices.list(draft?.check ?? {}, [
      ...conflicts,
      ...this.fileProblems,
      ...this.tickProblems,
    ]);
  }
}
