// What is wrong: why nothing can be shown, and the problems of the rig and of the last tick.
import type { CheckRigResponse, Problem } from 'sinew/v1';
import { button } from './widgets';
import { byId, el, fill, setText } from './dom';

const MOST_PROBLEMS = 50;
const TOAST_MILLISECONDS = 5000;

export class Notices {
  private readonly errors = new Map<string, string>();
  private listed = '';
  private toastTimer = 0;

  constructor(private readonly applyFix: (index: number) => void) {}

  /** It stays until the same `source` gives another message, or an empty one. */
  showError(source: string, message: string): void {
    this.errors.set(source, message);
    setText(byId('error'), [...new Set(this.errors.values())].filter(Boolean).join('\n'));
  }

  clear(): void {
    for (const source of this.errors.keys()) this.showError(source, '');
  }

  tell(message: string): void {
    setText(byId('toast'), message);
    clearTimeout(this.toastTimer);
    this.toastTimer = window.setTimeout(() => setText(byId('toast'), ''), TOAST_MILLISECONDS);
  }

  list({ problems = [], fixes = [] }: CheckRigResponse, others: Problem[]): void {
    // A scene's first frame repeats its rigs' warnings.
    const all = [
      ...problems,
      ...others.filter((other) => !problems.some(({ message }) => message === other.message)),
    ].slice(0, MOST_PROBLEMS);
    const key = JSON.stringify([all, fixes]);
    if (key === this.listed) return;
    this.listed = key;
    fill(
      byId('problems'),
      ...all.map(({ severity, path = '', message = '', code }) => {
        const index = fixes.findIndex((fix) => fix.path === path && fix.code === code);
        return el(
          'li',
          { className: severity === 'SEVERITY_WARNING' ? 'warning' : 'error' },
          el('span', {}, el('code', {}, path), ' ', message),
          index >= 0 && button('Fix', () => this.applyFix(index), fixes[index]?.description),
        );
      }),
    );
  }
}
