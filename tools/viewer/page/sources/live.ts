// Follows a scene on a server, and finds it again after the scene or the server has gone away.
import { listScenes, messageOf, watch } from '../api/http';
import { type SourceListener, WorldBuilder, sleep } from './source';

const RETRY_MILLISECONDS = 1000;

async function firstScene(): Promise<string> {
  const first = (await listScenes()).scenes?.[0];
  if (!first) throw new Error('the server has no scenes yet');
  return first.id;
}

/** An empty `scene` is whichever the server lists first. */
export async function followScene(
  scene: string,
  listener: SourceListener,
  signal: AbortSignal,
): Promise<void> {
  const builder = new WorldBuilder();
  for (; !signal.aborted; await sleep(RETRY_MILLISECONDS)) {
    let pending = 0;
    try {
      for await (const update of watch(scene || (await firstScene()), signal)) {
        if (update.scene) builder.setScene(update.scene);
        listener.showError('');
        // Of the updates that arrive between two paints, only the newest is worth posing.
        cancelAnimationFrame(pending);
        pending = requestAnimationFrame(() => signal.aborted || builder.present(update, listener));
      }
    } catch (error) {
      if (!signal.aborted) listener.showError(`${messageOf(error)}\nTrying again…`);
    }
  }
}
