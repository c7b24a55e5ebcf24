// An open file: its edits, the player that shows them, and the ways to save them.
import type { Rig, Scenario } from 'sinew/v1';
import {
  type Menu,
  type OpenedFile,
  type OutputKind,
  checkRig,
  fetchFingerprint,
  fetchJsonFile,
  fetchTake,
  saveOutput,
} from '../api/http';
import type { Edits, Work } from './edits';
import { Player } from './player';
import { questionBefore } from './save_rules';

export type Reply = 'replace' | 'download' | 'cancel';

export interface ProjectHost {
  readonly outputs: Menu['outputs'];
  /** Tells this tab's scene from those of other tabs. */
  readonly tab: string;
  /** The edits, or what is saved of them, have changed. */
  edited(): void;
  /** The work goes on in the file that it was just saved to. */
  moveTo(name: string): void;
  ask(question: string): Promise<Reply>;
  download(name: string, bytes: Blob): void;
  tell(message: string): void;
}

/** A snapshot has its own rigs and ground, which cannot be edited. */
export function workOf({ scene = {}, ticks = [] }: Scenario): Work {
  return ticks[0]?.restore ? { rigs: {} } : { rigs: scene.rigs ?? {}, ground: scene.ground };
}

export class Project {
  readonly player: Player;
  /** By what was saved: the fingerprint that its output had afterwards. */
  private readonly written: Map<string, string>;
  /** The file is about to hold the player's inputs itself. */
  private hasSavedInputs = false;

  /** `before` is the same work, as it was until its file was read again. */
  constructor(
    readonly name: string,
    readonly file: OpenedFile,
    readonly edits: Edits,
    private readonly host: ProjectHost,
    before?: Project,
  ) {
    edits.rebase(workOf(file.scenario));
    this.written = before?.written ?? new Map<string, string>();
    this.player = new Player(file, name, host.tab, edits.current, (work, field) => {
      edits.record(work, field);
      host.edited();
    });
    if (before) this.player.takeOverFrom(before.player, !before.hasSavedInputs);
  }

  /** -1 is to undo, and 1 to redo. */
  go(way: -1 | 1): void {
    this.edits.go(way);
    this.showCurrent();
  }

  /** It can be undone like any edit. */
  revert(): void {
    this.edits.record(this.edits.history.base);
    this.showCurrent();
  }

  saveRig(name: string): Promise<void> {
    const rig = this.edits.current.rigs[name] ?? {};
    return this.save('rig', name, rig, { rigs: { [name]: rig } });
  }

  saveScenario(): Promise<void> {
    const { rigs, ground } = this.edits.current;
    return this.save('scenario', '', this.player.toScenario(), { rigs, ground });
  }

  async exportTake(): Promise<void> {
    this.host.download(
      `${this.stem}.take.glb`,
      await fetchTake(this.name, this.player.toScenario()),
    );
  }

  private get stem(): string {
    return this.name.replace(/^.*[/:]|(\.scenario)?\.\w+$/g, '');
  }

  private showCurrent(): void {
    this.player.load(this.edits.current);
    this.host.edited();
  }

  private async passesCheck({ rigs }: Work): Promise<boolean> {
    for (const [name, rig] of Object.entries(rigs))
      if (!(await checkRig(rig, { file: this.name, rig: name })).ok) return false;
    return true;
  }

  private async save(
    kind: OutputKind,
    rig: string,
    body: Rig | Scenario,
    work: Work,
  ): Promise<void> {
    const { host, edits, file, name } = this;
    const [path, subject, key] = [host.outputs[kind], { kind, file: name, rig }, `${kind} ${rig}`];
    const download = async (): Promise<void> => {
      const json = await fetchJsonFile(subject, body);
      host.download(kind === 'rig' ? `${rig}.json` : `${this.stem}.scenario.json`, json);
      edits.markSaved(work, false);
      host.edited();
    };
    if (!path) return download();

    const isWhole = kind === 'scenario' || file.isRig;
    const isOwnFile = isWhole && path === name;
    const passesCheck = await this.passesCheck(work);
    const fingerprint = await fetchFingerprint(kind);
    const known = [this.written.get(key), isOwnFile ? file.fingerprint : undefined];
    const { conflicts } = edits;
    const question = questionBefore({
      path,
      fingerprint,
      isOwnFile,
      known,
      conflicts,
      passesCheck,
    });
    const reply = question ? await host.ask(question) : 'replace';
    if (reply === 'download') return download();
    if (reply === 'cancel') return;

    this.written.set(key, await saveOutput(subject, fingerprint, body));
    this.hasSavedInputs = kind === 'scenario';
    edits.markSaved(work, isWhole);
    if (isWhole && !isOwnFile) host.moveTo(path);
    else host.edited();
    host.tell(`Saved ${path}${passesCheck ? '' : ', though the rig fails its check'}`);
  }
}
