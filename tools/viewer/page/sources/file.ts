// Follows a file or a demo, and opens it again whenever it, or a file that it imports, is saved.
import { type OpenedFile, fetchRevision, messageOf, openFile } from '../api/http';
import { sleep } from './source';

const POLL_MILLISECONDS = 500;

export interface FileListener {
  opened(file: OpenedFile): Promise<void>;
  /** Why the file does not load; empty once it does. */
  showError(message: string): void;
}

export async function followFile(
  name: string,
  listener: FileListener,
  signal: AbortSignal,
): Promise<void> {
  let shown: string | undefined;
  for (; !signal.aborted; await sleep(POLL_MILLISECONDS)) {
    try {
      // Asked first, so that a save during the opening is seen next time.
      const { revision } = await fetchRevision(name);
      const file = revision === shown ? undefined : await openFile(name);
      if (signal.aborted) return;
      listener.showError('');
      shown = revision;
      if (file) await listener.opened(file);
    } catch (error) {
      if (!signal.aborted) listener.showError(messageOf(error));
    }
  }
}
