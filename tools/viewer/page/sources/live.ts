// Follows a scene on a server, and finds it again after the scene or the server has gone away.
import { listScenes, messageOf, watch } from '../api/http';
import { type SourceListener, WorldBuilder, sleep } from './source';

const RETRY_MILLISECONDS = 1000;
const AGE_MILLISECONDS = 250;
/**
 * A scene that stands still, one that was replaced and a server that hangs are all silent. A new
 * watch tells them apart, since it is answered at once.
 */
const SILENCE_MILLISECONDS = 4000;

export interface LiveListener extends SourceListener {
  /** The tick that is shown, and how old it is. */
  showAge(text: string): void;
}

async function firstScene(): Promise<string> {
  const first = (await listScenes()).scenes?.[0];
  if (!first) throw new Error('the server has no scenes yet');
  return first.id;
}

/** An empty `scene` is whichever the server lists first. */
export async function followScene(
  scene: string,
  listener: LiveListener,
  signal: AbortSignal,
): Promise<void> {
  const builder = new WorldBuilder();
  let [tick, tickTime, heardTime] = ['', 0, 0];
  let attempt = new AbortController();
  const clock = setInterval(() => {
    const now = performance.now();
    if (tick) listener.showAge(`tick ${tick}, ${((now - tickTime) / 1000).toFixed(1)} s old`);
    if (now - heardTime > SILENCE_MILLISECONDS) attempt.abort();
  }, AGE_MILLISECONDS);
  signal.addEventListener('abort', () => {
    clearInterval(clock);
    attempt.abort();
  });

  while (!signal.aborted) {
    let [pending, answered] = [0, false];
    [attempt, heardTime] = [new AbortController(), performance.now()];
    try {
      for await (const update of watch(scene || (await firstScene()), attempt.signal)) {
        const number = update.info?.lastNumber ?? '0';
        [answered, heardTime] = [true, performance.now()];
        if (number !== tick) [tick, tickTime] = [number, heardTime];
        if (update.scene) builder.setScene(update.scene);
        listener.showError('');
        // Of the updates that arrive between two paints, only the newest is worth posing.
        cancelAnimationFrame(pending);
        pending = requestAnimationFrame(() => signal.aborted || builder.present(update, listener));
      }
    } catch (error) {
      if (signal.aborted || (attempt.signal.aborted && answered)) continue;
      const why = attempt.signal.aborted ? 'the server does not answer' : messageOf(error);
      listener.showError(`${why}\nTrying again…`);
      await sleep(RETRY_MILLISECONDS);
    }
  }
}
