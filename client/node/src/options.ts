// Checks of what a caller sets.
import { invalid, quoted } from './errors.js';

/** Node's timers fire at once if given more. */
const LARGEST = 2 ** 31 - 1;

/** A `tls` that is misspelt or misplaced must not leave a connection in the clear. */
export function checkNames(owner: string, options: object, known: string[]): void {
  const mend = `give an object with any of ${known.join(', ')}`;
  if (typeof options !== 'object') {
    throw invalid(`wrong-type: the ${owner} options are a ${typeof options}; ${mend}`);
  }
  const stray = Object.keys(options).find((name) => !known.includes(name));
  if (stray) throw invalid(`unknown-field: ${stray}: it is no ${owner} option; ${mend}`);
}

/** Fills in the numbers that `options` lacks, and checks the rest. */
export function withDefaults<Key extends string, Options extends Partial<Record<Key, number>>>(
  defaults: Record<Key, number>,
  options: Options,
): Options & Record<Key, number> {
  const numbers = { ...defaults };
  for (const key in defaults) {
    const value = options[key] ?? defaults[key];
    if (typeof value !== 'number' || !(value >= 1 && value <= LARGEST)) {
      throw invalid(`out-of-range: ${key}: it is ${value}; give a number from 1 to ${LARGEST}`);
    }
    numbers[key] = value;
  }
  return { ...options, ...numbers };
}

/** `hidden` says that nobody on the way to `address` can read it, and `mend` how to make that so. */
export function checkToken(
  { token, plaintextToken }: { token?: string; plaintextToken?: boolean },
  address: string,
  hidden: boolean,
  mend: string,
): void {
  if (!token) return;
  // gRPC and fetch would quote a bad header in their errors.
  if (!/^[!-~]{1,4096}$/.test(token)) {
    throw invalid(
      'bad-token: a token is one word of up to 4096 printable ASCII characters; give it alone, ' +
        'without its tenant, its rights or a line break',
    );
  }
  if (hidden || plaintextToken) return;
  throw invalid(
    `plaintext-token: anyone on the way to ${quoted(address)} could read the token; ${mend}, or ` +
      'allow it with plaintextToken',
  );
}
