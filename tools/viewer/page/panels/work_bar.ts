// Whether there are unsaved edits, and the buttons and keys that undo, redo and save them.
import type { Project, Reply } from '../sources/project';
import { el, fill, isTyping, setText } from './dom';
import { button } from './widgets';

const MARKS = { rig: 'Unsaved edits', ground: 'Unsaved ground' };

export function download(name: string, bytes: Blob): void {
  const href = URL.createObjectURL(bytes);
  el('a', { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function ask(question: string): Promise<Reply> {
  const choice = (text: string, reply: Reply): HTMLElement =>
    button(text, () => dialog.close(reply));
  const dialog: HTMLDialogElement = el(
    'dialog',
    {},
    el('p', {}, question),
    choice('Cancel', 'cancel'),
    choice('Download instead', 'download'),
    choice('Replace', 'replace'),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve((dialog.returnValue || 'cancel') as Reply);
    };
  });
}

export class WorkBar {
  private project: Project | undefined;
  private readonly mark = el('output', { ariaLabel: 'Edits' });
  private readonly undo = button('Undo', () => this.project?.go(-1), 'Ctrl+Z');
  private readonly redo = button('Redo', () => this.project?.go(1), 'Ctrl+Shift+Z');
  private readonly revert = button('Revert', () => this.project?.revert(), 'Go back to the file');

  /** With no `output`, saving is a download. */
  constructor(
    private readonly host: HTMLElement,
    output: string,
    save: () => void,
  ) {
    const where = output ? `Writes ${output}` : 'Downloads it';
    const saver = button('Save rig as JSON', save, `${where} (Ctrl+S)`);
    fill(host, this.undo, this.redo, this.revert, saver, this.mark);
    addEventListener('keydown', (event) => {
      const keys: Record<string, HTMLElement | false> = {
        s: saver,
        z: !isTyping(event) && (event.shiftKey ? this.redo : this.undo),
        y: !isTyping(event) && this.redo,
      };
      const pressed = (event.ctrlKey || event.metaKey) && keys[event.key.toLowerCase()];
      if (!pressed || host.hidden || document.querySelector('dialog')) return;
      event.preventDefault();
      pressed.click();
    });
  }

  update(project: Project | undefined): void {
    this.project = project;
    const edits = project?.player.drafts.size ? project.edits : undefined;
    this.host.hidden = !edits;
    document.title = edits?.unsaved ? '• Sinew' : 'Sinew';
    if (!edits) return;
    setText(this.mark, edits.unsaved ? MARKS[edits.unsaved] : '');
    this.undo.disabled = !edits.canGo(-1);
    this.redo.disabled = !edits.canGo(1);
    this.revert.disabled = !edits.differsFromFile;
  }
}
