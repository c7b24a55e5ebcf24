// Ownership of an object in the library's memory.
import { SinewError } from '../errors.js';
import type { Pointer } from './library.js';

const forgotten = new FinalizationRegistry<() => void>((destroy) => destroy());

/** Destroys its object when it is closed or, failing that, some time after it is garbage. */
export class Handle {
  readonly #what: string;
  readonly #pointer: Pointer;
  #destroy: (() => void) | undefined;

  /** `what` names the object in errors, as "scene" does. */
  constructor(what: string, pointer: Pointer, destroy: (pointer: Pointer) => void) {
    this.#what = what;
    this.#pointer = pointer;
    this.#destroy = destroy.bind(undefined, pointer);
    forgotten.register(this, this.#destroy, this);
  }

  get pointer(): Pointer {
    if (this.#destroy) return this.#pointer;
    throw new SinewError('FAILED_PRECONDITION', `closed: the ${this.#what} was used after close`);
  }

  close(): void {
    forgotten.unregister(this);
    this.#destroy?.();
    this.#destroy = undefined;
  }
}
