// The byte columns of Block and ResultBlock, as typed arrays. Both are little-endian.
import { invalid } from './errors.js';

/** The types that columns hold. Each field's comment says which. */
type Numbers = Uint8Array | Int32Array | Uint32Array | BigUint64Array | Float32Array | Float64Array;

interface NumbersType<T> {
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
  new (buffer: ArrayBuffer, byteOffset: number, length: number): T;
}

/** The bytes of `numbers`. It is a view, so a column made once follows its array's changes. */
export function toColumn(numbers: Numbers): Uint8Array {
  if (!ArrayBuffer.isView(numbers)) {
    throw invalid('wrong-type: toColumn: give it a typed array');
  }
  return new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength);
}

/**
 * The numbers in `column`: `readColumn(Float32Array, block.rotations)`. A typed array must start at
 * a multiple of its numbers' size, so this is a view if the column does, and otherwise a copy.
 */
export function readColumn<T extends Numbers>(type: NumbersType<T>, column: Uint8Array): T {
  const size = type.BYTES_PER_ELEMENT;
  const count = countRows(column.length, size, `bytes for a ${type.name}`);
  const aligned = column.byteOffset % size === 0 ? column : new Uint8Array(column);
  return new type(aligned.buffer as ArrayBuffer, aligned.byteOffset, count);
}

export function countRows(length: number, rowLength: number, what: string): number {
  if (length % rowLength === 0) return length / rowLength;
  throw invalid(`wrong-length: ${length} ${what}; give a multiple of ${rowLength}`);
}
