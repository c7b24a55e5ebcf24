// Result blocks, read from the bytes of a Frame.
import type { Quaternion } from 'three';

/** The columns of a ResultBlock that a crowd is drawn from. */
export interface ResultBlock {
  rig: string;
  /** SMALLEST_THREE_32. */
  rotations: Uint32Array;
  translations: Float32Array;
  scales: Float32Array;
  world: string[];
  worldPositions: Float64Array;
  worldRotations: Float32Array;
  worldScales: Float32Array;
  levels: Uint32Array;
}

const FRAME_BLOCKS = 4;
const WIRE = { varint: 0, fixed64: 1, bytes: 2 };

/** A message's length-delimited fields, by number. */
function fieldsOf(message: ArrayBuffer): Map<number, ArrayBuffer[]> {
  const bytes = new Uint8Array(message);
  let at = 0;
  const varint = (): number => {
    for (let value = 0, scale = 1; ; scale *= 128) {
      const byte = bytes[at++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  };
  const fields = new Map<number, ArrayBuffer[]>();
  while (at < bytes.length) {
    const tag = varint();
    const [field, type] = [tag >> 3, tag & 7];
    if (type === WIRE.varint) varint();
    else if (type !== WIRE.bytes) at += type === WIRE.fixed64 ? 8 : 4;
    else {
      const length = varint();
      fields.set(field, [...(fields.get(field) ?? []), message.slice(at, (at += length))]);
    }
  }
  return fields;
}

export function readBlocks(frame: ArrayBuffer): ResultBlock[] {
  const text = (bytes: ArrayBuffer): string => new TextDecoder().decode(bytes);
  return (fieldsOf(frame).get(FRAME_BLOCKS) ?? []).map(fieldsOf).map((fields) => {
    const column = (field: number): ArrayBuffer => fields.get(field)?.[0] ?? new ArrayBuffer(0);
    return {
      rig: text(column(1)),
      rotations: new Uint32Array(column(4)),
      translations: new Float32Array(column(5)),
      scales: new Float32Array(column(6)),
      world: (fields.get(7) ?? []).map(text),
      worldPositions: new Float64Array(column(8)),
      worldRotations: new Float32Array(column(9)),
      worldScales: new Float32Array(column(10)),
      levels: new Uint32Array(column(14)),
    };
  });
}

export function unpackRotation(bits: number, out: Quaternion): Quaternion {
  const part = (shift: number): number => (((bits >>> shift) & 1023) - 511) / (511 * Math.SQRT2);
  const [a, b, c] = [part(0), part(10), part(20)];
  const largest = Math.sqrt(Math.max(0, 1 - a * a - b * b - c * c));
  const missing = bits >>> 30;
  if (missing < 2) return missing === 0 ? out.set(largest, a, b, c) : out.set(a, largest, b, c);
  return missing === 2 ? out.set(a, b, largest, c) : out.set(a, b, c, largest);
}
