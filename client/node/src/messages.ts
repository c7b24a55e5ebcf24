// Messages to bytes, and back.
import {
  type DescMessage,
  type MessageInitShape,
  type MessageShape,
  create,
  fromBinary,
  toBinary,
} from '@bufbuild/protobuf';

import { SinewError, textOf } from './errors.js';
import type { TickSchema } from './generated/v1.js';

/** A Tick, or a plain object with any of its fields. */
export type TickInit = MessageInitShape<typeof TickSchema>;

/** The id that `tick` gives its scene, if any. */
export const sceneOf = (tick: TickInit): string | undefined => tick.scene || tick.open?.id;

/** The path to a typed array that is not bytes, each of whose numbers would be cut to one byte. */
function findBareColumn(value: unknown): string | undefined {
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return undefined;
  if (ArrayBuffer.isView(value)) return '';
  for (const [key, part] of Object.entries(value)) {
    // These two hold lists of numbers, and no columns.
    const rest = key === 'bones' || key === 'shared' ? undefined : findBareColumn(part);
    if (rest !== undefined) return (Array.isArray(value) ? `[${key}]` : `.${key}`) + rest;
  }
  return undefined;
}

/** Types rule these out, but plain JavaScript has none. */
function checkColumns(message: object): void {
  const ticks = 'scenario' in message ? (message.scenario as { ticks?: object[] })?.ticks : [];
  ticks?.forEach(checkColumns);
  const path = 'blocks' in message ? findBareColumn(message.blocks) : undefined;
  if (path === undefined) return;
  throw new SinewError(
    'INVALID_ARGUMENT',
    `wrong-type: blocks${path}: a column is bytes; pass the array through toColumn`,
  );
}

/** The bytes are a copy, so the caller may change the message and its columns at once. */
export function encode<Schema extends DescMessage>(
  schema: Schema,
  message: MessageInitShape<Schema>,
): Buffer {
  checkColumns(message);
  try {
    const bytes = toBinary(schema, create(schema, message));
    return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  } catch (error) {
    // An object with a `$typeName` is taken to be a message all the way down.
    const why = textOf(error).replace(
      / with message undefined$/,
      ' of a plain object inside a whole message; make it with create()',
    );
    throw new SinewError('INVALID_ARGUMENT', `malformed: ${why}`);
  }
}

/** The message's columns are views of `wire`, and plain Uint8Arrays, whose `slice` copies. */
export const decode = <Schema extends DescMessage>(
  schema: Schema,
  wire: Uint8Array,
): MessageShape<Schema> =>
  fromBinary(schema, new Uint8Array(wire.buffer, wire.byteOffset, wire.length));
