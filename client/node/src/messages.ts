// Messages to bytes, and back.
import {
  type DescField,
  type DescMessage,
  type MessageInitShape,
  type MessageShape,
  ScalarType,
  create,
  fromBinary,
  toBinary,
} from '@bufbuild/protobuf';
import { BinaryWriter, WireType } from '@bufbuild/protobuf/wire';

import { SinewError, invalid, textOf } from './errors.js';
import { BlockSchema, SessionUpdateSchema, TickSchema } from './generated/v1.js';

/** A Tick, or a plain object with any of its fields. */
export type TickInit = MessageInitShape<typeof TickSchema>;

type Fields = Record<string, unknown>;

/** A block with this many bytes of ids is encoded in pieces. */
const MANY_ID_BYTES = 4096;

/** The id that `tick` gives its scene, if any. */
export const sceneOf = (tick: TickInit): string | undefined => tick.scene || tick.open?.id;

const isColumn = (field: DescField): boolean => field.scalar === ScalarType.BYTES;

/** The messages in a field of a block, or of one of its parts, that can have columns. */
const partsIn = (field: DescField, value: unknown): Fields[] =>
  field.message && field.message !== SessionUpdateSchema ? ([value ?? []].flat() as Fields[]) : [];

/** Types rule these out, but plain JavaScript has none, and each number would be cut to a byte. */
function checkColumns(schema: DescMessage, message: Fields, path: string): void {
  for (const field of schema.fields) {
    const value = message[field.localName];
    if (value === undefined || value === null) continue;
    const place = `${path}.${field.localName}`;
    if (isColumn(field) && !(value instanceof Uint8Array)) {
      throw invalid(`wrong-type: ${place}: a column is bytes; pass a typed array through toColumn`);
    }
    for (const [i, part] of partsIn(field, value).entries()) {
      checkColumns(
        field.message as DescMessage,
        part,
        Array.isArray(value) ? `${place}[${i}]` : place,
      );
    }
  }
}

function checkBlocks({ blocks, scenario }: TickInit & { scenario?: { ticks?: TickInit[] } }): void {
  scenario?.ticks?.forEach(checkBlocks);
  blocks?.forEach((block, i) => checkColumns(BlockSchema, block, `blocks[${i}]`));
}

const lengthOf = (pieces: Uint8Array[]): number =>
  pieces.reduce((sum, piece) => sum + piece.length, 0);

export function concatenate(pieces: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(lengthOf(pieces));
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

/** `pieces`, as the value of `field`. */
function inField(field: DescField, pieces: Uint8Array[]): Uint8Array[] {
  const head = new BinaryWriter()
    .tag(field.number, WireType.LengthDelimited)
    .uint32(lengthOf(pieces));
  return [head.finish(), ...pieces];
}

/** The encoding of a block, or of one of its parts. Each column is a piece as it stands. */
function piecesOf(schema: DescMessage, message: Fields): Uint8Array[] {
  const rest = { ...message };
  const pieces = schema.fields.flatMap((field) => {
    const value = message[field.localName];
    const values = isColumn(field)
      ? [[value as Uint8Array]]
      : partsIn(field, value).map((part) => piecesOf(field.message as DescMessage, part));
    if (values.length > 0) delete rest[field.localName];
    return values.flatMap((value) => inField(field, value));
  });
  delete rest.$typeName;
  return [toBinary(schema, create(schema, rest)), ...pieces];
}

/**
 * The library's writer doubles its buffer as it goes, and then copies it. For a crowd that is four
 * times the tick in garbage, and collecting garbage is this client's largest cost.
 */
function tickToBinary(tick: TickInit): Uint8Array {
  const whole = create(TickSchema, tick);
  if (!whole.blocks.some(({ ids }) => ids.length >= MANY_ID_BYTES))
    return toBinary(TickSchema, whole);
  const blocks = whole.blocks.flatMap((block) =>
    inField(TickSchema.field.blocks, piecesOf(BlockSchema, block)),
  );
  return concatenate([toBinary(TickSchema, { ...whole, blocks: [] }), ...blocks]);
}

/** The bytes are a copy, so the caller may change the message and its columns at once. */
export function encode<Schema extends DescMessage>(
  schema: Schema,
  message: MessageInitShape<Schema>,
): Uint8Array {
  try {
    checkBlocks(message as TickInit);
    return schema.typeName === TickSchema.typeName
      ? tickToBinary(message as TickInit)
      : toBinary(schema, create(schema, message));
  } catch (error) {
    if (error instanceof SinewError) throw error;
    // An object with a `$typeName` is taken to be a message all the way down.
    const why = textOf(error).replace(
      / with message undefined$/,
      ' of a plain object inside a whole message; make it with create()',
    );
    throw invalid(`malformed: ${why}`);
  }
}

/** The message's columns are views of `wire`, and plain Uint8Arrays, whose `slice` copies. */
export const decode = <Schema extends DescMessage>(
  schema: Schema,
  wire: Uint8Array,
): MessageShape<Schema> =>
  fromBinary(schema, new Uint8Array(wire.buffer, wire.byteOffset, wire.length));
