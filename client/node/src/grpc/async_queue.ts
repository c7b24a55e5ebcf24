// A queue that can be waited on.

/** After `end`, `take` returns the items that are left, and then rejects with the reason. */
export class AsyncQueue<T> {
  readonly #items: T[] = [];
  readonly #takers: { resolve: (item: T) => void; reject: (reason: Error) => void }[] = [];
  #end: Error | undefined;

  /** Whether a `take` is waiting. */
  get awaited(): boolean {
    return this.#takers.length > 0;
  }

  put(item: T): void {
    const taker = this.#takers.shift();
    if (taker) taker.resolve(item);
    else this.#items.push(item);
  }

  take(): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#items.length > 0) resolve(this.#items.shift() as T);
      else if (this.#end) reject(this.#end);
      else this.#takers.push({ resolve, reject });
    });
  }

  end(reason: Error): void {
    this.#end ??= reason;
    for (const { reject } of this.#takers.splice(0)) reject(reason);
  }
}
