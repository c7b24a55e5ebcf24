// The API's own description of its messages, from which forms are drawn.
import { call } from './http';

interface FieldProto {
  jsonName: string;
  name: string;
  label: string;
  type: string;
  typeName?: string;
  oneofIndex?: number;
  proto3Optional?: boolean;
}
interface EnumProto {
  name: string;
  value: { name: string }[];
}
interface MessageProto {
  name: string;
  field?: FieldProto[];
  nestedType?: MessageProto[];
  enumType?: EnumProto[];
  options?: { mapEntry?: boolean };
}
interface FileProto {
  package: string;
  messageType?: MessageProto[];
  enumType?: EnumProto[];
  sourceCodeInfo?: { location: { path?: number[]; leadingComments?: string }[] };
}

export interface Field {
  key: string;
  title: string;
  help: string;
  kind: 'real' | 'whole' | 'bool' | 'string' | 'enum' | 'message';
  /** The full name of its message or enum. */
  type: string;
  repeated: boolean;
  /** Fields of one message that share this exclude one another. */
  oneof: number | undefined;
}

export interface Schema {
  /** Maps and well-known types are left out: their JSON is not a set of fields. */
  messages: Map<string, Field[]>;
  enums: Map<string, string[]>;
}

// Field numbers in descriptor.proto, of which comments' paths are made.
const FILE_MESSAGES = 4;
const MESSAGE_FIELDS = 2;
const MESSAGE_NESTED = 3;

const KINDS: Record<string, Field['kind']> = {
  TYPE_FLOAT: 'real',
  TYPE_DOUBLE: 'real',
  TYPE_BOOL: 'bool',
  TYPE_STRING: 'string',
  TYPE_BYTES: 'string',
  TYPE_ENUM: 'enum',
  TYPE_MESSAGE: 'message',
};

function addFile(schema: Schema, file: FileProto): void {
  const comments = new Map(
    file.sourceCodeInfo?.location.map((place) => [String(place.path), place.leadingComments]),
  );
  const addEnums = (scope: string, enums: EnumProto[] = []): void => {
    for (const { name, value } of enums)
      schema.enums.set(
        `${scope}.${name}`,
        value.map((one) => one.name),
      );
  };
  const addMessage = (scope: string, message: MessageProto, path: number[]): void => {
    if (message.options?.mapEntry) return;
    const name = `${scope}.${message.name}`;
    schema.messages.set(
      name,
      (message.field ?? []).map((field, i) => ({
        key: field.jsonName,
        title: field.name.replaceAll('_', ' '),
        help: (comments.get(String([...path, MESSAGE_FIELDS, i])) ?? '')
          .replace(/\s+/g, ' ')
          .trim(),
        kind: KINDS[field.type] ?? 'whole',
        type: field.typeName ?? '',
        repeated: field.label === 'LABEL_REPEATED',
        oneof: field.proto3Optional ? undefined : field.oneofIndex,
      })),
    );
    addEnums(name, message.enumType);
    message.nestedType?.forEach((nested, i) =>
      addMessage(name, nested, [...path, MESSAGE_NESTED, i]),
    );
  };
  addEnums(`.${file.package}`, file.enumType);
  file.messageType?.forEach((message, i) =>
    addMessage(`.${file.package}`, message, [FILE_MESSAGES, i]),
  );
}

export async function fetchSchema(): Promise<Schema> {
  const schema: Schema = { messages: new Map(), enums: new Map() };
  for (const file of (await call<{ file: FileProto[] }>('schema')).file) addFile(schema, file);
  return schema;
}

/** The range that a field's comment states, if it is narrow enough for a slider. */
export function rangeOf({ help, key }: Field): [number, number] | undefined {
  if (/degrees$/i.test(key) && !/\b0 to (180|360)\b/.test(help)) return [-180, 180];
  const [, low, high] = /(-?\d+(?:\.\d+)?) to (\d+(?:\.\d+)?)(?![\de])/.exec(help) ?? [];
  return Number(high) <= 1000 ? [Number(low), Number(high)] : undefined;
}

/** The default that a field's comment states. */
export const defaultOf = ({ help }: Field): string | undefined =>
  /default (-?\d+(?:\.\d+)?|true|false)/i.exec(help)?.[1];
