// What the user has made of a file, with the steps that led there. A Work never changes, so the
// steps share whatever they have in common.
import type { Ground, Rig } from 'sinew/v1';
import { isEqual, merge } from '../model/merge';

const MOST_STEPS = 100;

/** The part of a scenario that can be edited. */
export interface Work {
  rigs: Record<string, Rig>;
  ground?: Ground;
}

export interface History {
  /** What the file holds. */
  base: Work;
  /** What is safe in that file, in another one or in a download. */
  saved: Work;
  steps: Work[];
  index: number;
  /** Where the file and the edits have both changed since the last save. */
  conflicts: string[];
}

export const historyOf = (file: Work): History => ({
  base: file,
  saved: file,
  steps: [file],
  index: 0,
  conflicts: [],
});

export class Edits {
  private lastField = '';

  constructor(public history: History) {}

  get current(): Work {
    return this.history.steps[this.history.index] ?? this.history.base;
  }

  get differsFromFile(): boolean {
    return !isEqual(this.current, this.history.base);
  }

  get unsaved(): 'rig' | 'ground' | undefined {
    const { rigs, ground } = this.current;
    const { base, saved } = this.history;
    if (![base, saved].some((safe) => isEqual(rigs, safe.rigs))) return 'rig';
    return [base, saved].some((safe) => isEqual(ground, safe.ground)) ? undefined : 'ground';
  }

  get conflicts(): string[] {
    const { conflicts } = this.history;
    return conflicts.length > 0 && this.differsFromFile ? conflicts : [];
  }

  /** Changes of one `field` in a row, as a slider or typing makes them, are one step. */
  record(work: Work, field = ''): void {
    if (isEqual(work, this.current)) return;
    const { steps, index } = this.history;
    const kept = steps.slice(0, field && field === this.lastField ? index : index + 1);
    const next = [...kept, work].slice(-MOST_STEPS);
    this.history = { ...this.history, steps: next, index: next.length - 1 };
    this.lastField = field;
  }

  /** -1 is to undo, and 1 to redo. */
  canGo(way: -1 | 1): boolean {
    return this.history.index + way in this.history.steps;
  }

  go(way: -1 | 1): void {
    if (this.canGo(way)) this.history = { ...this.history, index: this.history.index + way };
    this.lastField = '';
  }

  /** `written` is safe now. With `inFile`, it is in the file that is open, or is about to be. */
  markSaved(written: Partial<Work>, inFile: boolean): void {
    const over = (work: Work): Work => ({
      ...work,
      ...written,
      rigs: { ...work.rigs, ...written.rigs },
    });
    const { base, saved } = this.history;
    this.history = {
      ...this.history,
      saved: over(saved),
      ...(inFile && { base: over(base), conflicts: [] }),
    };
    this.lastField = '';
  }

  /** The file now holds `file`. Each step becomes the same edits of that. */
  rebase(file: Work): void {
    const { base, saved, steps, index } = this.history;
    const [from, to] = [Object.keys(base.rigs), Object.keys(file.rigs)];
    // A lone rig is named for its file, so saving it in another renames it.
    const renamed = (work: Work): Work =>
      from.length === 1 && to.length === 1 && Object.keys(work.rigs).length === 1
        ? { ...work, rigs: { [String(to[0])]: work.rigs[String(from[0])] ?? {} } }
        : work;
    const conflicts = [...this.conflicts];
    const carry = (work: Work, found?: string[]): Work =>
      merge(renamed(base), renamed(work), file, found);
    this.history = {
      base: file,
      saved: carry(saved),
      steps: steps.map((step, i) => carry(step, i === index ? conflicts : undefined)),
      index,
      conflicts: [...new Set(conflicts)],
    };
  }
}
