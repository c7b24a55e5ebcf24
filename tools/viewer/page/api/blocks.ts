// Result blocks, read from the bytes of a Frame.
import type { Block } from 'sinew-client/three/results';

/** The columns of a ResultBlock that a crowd is drawn from. */
export interface ResultBlock extends Block {
  worldPositions: Uint8Array;
  levels: Uint32Array;
}

const SMALLEST_THREE_32 = 1;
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
  const text = (bytes: ArrayBuffer | Uint8Array): string => new TextDecoder().decode(bytes);
  return (fieldsOf(frame).get(FRAME_BLOCKS) ?? []).map(fieldsOf).map((fields) => {
    const column = (field: number): Uint8Array =>
      new Uint8Array(fields.get(field)?.[0] ?? new ArrayBuffer(0));
    return {
      rig: text(column(1)),
      ids: column(2),
      rotationFormat: SMALLEST_THREE_32,
      rotations: column(4),
      translations: column(5),
      scales: column(6),
      world: (fields.get(7) ?? []).map(text),
      worldPositions: column(8),
      worldRotations: column(9),
      worldScales: column(10),
      levels: new Uint32Array(column(14).buffer),
    };
  });
}
