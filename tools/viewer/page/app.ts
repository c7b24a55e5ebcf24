// Joins a source of frames to the view and the panels.
import type { Problem } from 'sinew/v1';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { type Menu, type OpenedFile, messageOf } from './api/http';
import type { Schema } from './api/schema';
import { GUIDES } from './demos/guides';
import { dragPointsOf } from './model/drag_points';
import { type Character, World } from './model/world';
import { BoneTree } from './panels/bone_tree';
import { DemoPanel } from './panels/demo_panel';
import { byId, el, fill, setText } from './panels/dom';
import { drawGizmoPanel } from './panels/gizmo_panel';
import { drawLegend } from './panels/legend';
import { Notices } from './panels/notices';
import { RigPanel } from './panels/rig_panel';
import { SessionPanel } from './panels/session_panel';
import type { Choice } from './panels/source_menu';
import { PlaybackBar } from './panels/playback_bar';
import { loadModel } from './scene/skins';
import { View } from './scene/view';
import { followFile } from './sources/file';
import { followScene } from './sources/live';
import { Player } from './sources/player';
import type { SourceListener } from './sources/source';

const NOTHING = new World({}, new Map(), {});

export class App implements SourceListener {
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
  /** Tells this tab's scene from those of other tabs. */
  private readonly tab = crypto.randomUUID();

  private source = new AbortController();
  private playback = new AbortController();
  private player: Player | undefined;
  private world = NOTHING;
  private fileProblems: Problem[] = [];
  private tickProblems: Problem[] = [];
  private sessionList = '';
  private framed = false;
  private slotsToFill: string[] = [];

  constructor(menu: Menu, schema: Schema) {
    this.rigPanel = new RigPanel(schema, menu.saveTo, {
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
    this.playback.abort();
    const { signal } = (this.source = new AbortController());
    [this.player, this.fileProblems, this.framed] = [undefined, [], false];
    this.view.guide = 'file' in choice ? GUIDES.get(choice.file) : undefined;
    this.playbackBar.detach();
    this.notices.clear();
    this.view.skins.setModels(new Map());
    this.show(NOTHING, [], 0);
    if ('scene' in choice) return void followScene(choice.scene, this, signal);
    void followFile(
      choice.file,
      {
        opened: (file) => this.play(choice.file, file),
        showError: (message) => this.notices.showError('file', message),
      },
      signal,
    );
  }

  show(world: World, problems: Problem[], sessionCount: number): void {
    this.world = world;
    // A tick's problems would be gone in a blink, so they stay until others come or the file changes.
    if (problems.length > 0 || world === NOTHING || !this.player?.playing)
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

  private get chosen(): Character | undefined {
    return this.world.find(this.sessions.value);
  }

  private play(name: string, { scenario, models, warnings }: OpenedFile): void {
    this.playback.abort();
    const { signal } = (this.playback = new AbortController());
    const before = this.player;
    const player = (this.player = new Player(scenario, name, this.tab));
    if (before && !before.playing && before.timeline.length > 1) {
      player.playing = false;
      player.seek(before.position);
    }
    [this.fileProblems, this.tickProblems] = [warnings.problems ?? [], []];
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
    this.playbackBar.update(player);
    this.notices.list(draft?.check ?? {}, [...this.fileProblems, ...this.tickProblems]);
  }
}
