// Keeps unsaved edits in the browser's own storage. Each page writes under its own id, and holds a
// lock of that name while it lives. So two tabs never write over each other, and a page that opens
// a file takes up what a closed or reloaded one has left.
import type { History } from './edits';

const STORE = 'edits';

interface Entry {
  path: string;
  page: string;
  time: number;
  history: History;
}

const resultOf = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(new Error('the browser does not store anything'));
  });

async function openDatabase(page: string): Promise<IDBDatabase> {
  await new Promise((held) => void navigator.locks.request(page, () => new Promise(() => held(0))));
  const request = indexedDB.open('sinew', 1);
  request.onupgradeneeded = () =>
    request.result.createObjectStore(STORE, { keyPath: ['path', 'page'] });
  return resultOf(request);
}

export class Shelf {
  private readonly database: Promise<IDBDatabase | undefined>;
  private readonly own = new Map<string, History | undefined>();
  /** By path: the edits that the storage does not have, yet or at all. */
  private readonly unstored = new Map<string, History>();

  constructor(private readonly page: string) {
    this.database = openDatabase(page).catch(() => undefined);
    addEventListener('beforeunload', (event) => {
      if (this.unstored.size > 0) event.preventDefault();
    });
  }

  async take(path: string): Promise<History | undefined> {
    if (this.own.has(path)) return this.own.get(path);
    const left = await this.leftBehind(path).catch(() => undefined);
    if (left) void this.write(path, left.history, left.page);
    return left?.history;
  }

  /** With no `history`, there is nothing left to keep. */
  put(path: string, history: History | undefined): void {
    if (history !== this.own.get(path)) void this.write(path, history);
  }

  private async leftBehind(path: string): Promise<Entry | undefined> {
    const store = (await this.database)?.transaction(STORE).objectStore(STORE);
    if (!store) return undefined;
    const all = await resultOf(store.getAll(IDBKeyRange.bound([path], [path, []])));
    const { held = [] } = await navigator.locks.query();
    return (all as Entry[])
      .filter(({ page }) => !held.some(({ name }) => name === page))
      .sort((a, b) => b.time - a.time)[0];
  }

  private async write(path: string, history: History | undefined, heirOf = ''): Promise<void> {
    const { page } = this;
    this.own.set(path, history);
    if (history) this.unstored.set(path, history);
    else this.unstored.delete(path);
    const transaction = (await this.database)?.transaction(STORE, 'readwrite');
    if (!transaction) return;
    const store = transaction.objectStore(STORE);
    store.delete([path, heirOf]);
    if (history) store.put({ path, page, time: Date.now(), history } satisfies Entry);
    else store.delete([path, page]);
    transaction.oncomplete = () => {
      if (this.unstored.get(path) === history) this.unstored.delete(path);
    };
    transaction.commit();
  }
}
