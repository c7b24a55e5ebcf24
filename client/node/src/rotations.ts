// Columns of rotations in any RotationFormat, which geometry.proto describes. The arithmetic is in
// single precision, with halves rounded to even, so that the bits are the engine's.
import { countRows, readColumn, toColumn } from './columns.js';
import { invalid } from './errors.js';

/** The values of v1.RotationFormat. The viewer bundles this file, and has no generated code. */
export type RotationFormat = 0 | 1 | 2;
const [FLOAT32, SMALLEST_THREE_32, SMALLEST_THREE_48] = [0, 1, 2];

const { fround } = Math;

interface Packer {
  bytes: number;
  /** How many values a component's bits hold. */
  radix: number;
  /** The value that stands for 0. */
  middle: number;
  stepsInOne: number;
}

function packerOf(format: RotationFormat): Packer {
  if (format !== SMALLEST_THREE_32 && format !== SMALLEST_THREE_48) {
    throw invalid(`unknown-enum: rotationFormat: this client does not know ${format}`);
  }
  const [bytes, bits] = format === SMALLEST_THREE_32 ? [4, 10] : [6, 15];
  const middle = (1 << (bits - 1)) - 1;
  return { bytes, radix: 1 << bits, middle, stepsInOne: fround(Math.SQRT2 * middle) };
}

function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 ? rounded - (rounded & 1) : rounded;
}

/** `rotations` has x, y, z, w for each, at unit length. */
export function packRotations(rotations: Float32Array, format: RotationFormat): Uint8Array {
  if (!(rotations instanceof Float32Array)) {
    throw invalid('wrong-type: packRotations: give it a Float32Array');
  }
  const count = countRows(rotations.length, 4, 'numbers for rotations');
  if (format === FLOAT32) return toColumn(rotations);
  const { bytes, radix, middle, stepsInOne } = packerOf(format);
  const column = new Uint8Array(count * bytes);
  const part = (row: number, i: number): number => rotations[4 * row + i] ?? 0;
  for (let row = 0; row < count; ++row) {
    let largest = 0;
    let square = 0;
    for (let i = 0; i < 4; ++i) {
      if (Math.abs(part(row, i)) > Math.abs(part(row, largest))) largest = i;
      square += part(row, i) * part(row, i);
    }
    // Any packed bytes are some rotation, so the server could not tell.
    if (!(Math.abs(square - 1) < 0.01)) {
      throw invalid(
        `out-of-range: rotations[${row}]: its length is not 1; normalise it to pack it`,
      );
    }
    const scale = part(row, largest) < 0 ? -stepsInOne : stepsInOne;
    let packed = largest; // Up to 47 bits, which a number holds and the shift operators do not.
    for (let i = 3; i >= 0; --i) {
      if (i === largest) continue;
      const steps = roundToEven(fround(part(row, i) * scale));
      packed = packed * radix + Math.min(Math.max(steps, -middle), middle) + middle;
    }
    for (let i = 0; i < bytes; ++i, packed = Math.floor(packed / 256))
      column[row * bytes + i] = packed;
  }
  return column;
}

/** x, y, z, w for each rotation in `column`. */
export function unpackRotations(column: Uint8Array, format: RotationFormat): Float32Array {
  if (format === FLOAT32) return readColumn(Float32Array, column);
  const { bytes, radix, middle, stepsInOne } = packerOf(format);
  const count = countRows(column.length, bytes, 'bytes for packed rotations');
  const step = fround(1 / stepsInOne);
  const rotations = new Float32Array(4 * count);
  for (let row = 0; row < count; ++row) {
    let packed = 0;
    for (let i = bytes - 1; i >= 0; --i) packed = packed * 256 + (column[row * bytes + i] ?? 0);
    const largest = (packed / (radix * radix * radix)) & 3;
    let square = 0;
    for (let i = 0; i < 4; ++i) {
      if (i === largest) continue;
      const rest = Math.floor(packed / radix);
      const part = fround((packed - rest * radix - middle) * step);
      rotations[4 * row + i] = part;
      square = fround(square + fround(part * part));
      packed = rest;
    }
    rotations[4 * row + largest] = Math.sqrt(Math.max(fround(1 - square), 0));
  }
  return rotations;
}
