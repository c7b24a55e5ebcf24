// The files of a model: itself, and the buffers that a glTF keeps beside it.
import { type Source, bytesOf, isAddress } from '../download.js';

export interface ModelFile {
  /** From the model's folder. */
  path: string;
  bytes: Uint8Array;
}

const GLB = { jsonLength: 12, json: 20 };

function unescaped(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}

/** The importer goes by a file's name only to name its clip, and to word a refusal. */
function nameOf(source: Source): string {
  const path = isAddress(source)
    ? unescaped(/^(?!data:)[^?#]*/.exec(String(source))?.[0] ?? '')
    : ((source as Partial<File>).name ?? '');
  const name = path.split('/').at(-1) ?? '';
  return /^\.*$/.test(name) ? 'model' : name;
}

/** None for any other format. The importer says what is wrong with a faulty glTF. */
function bufferUrisIn(bytes: Uint8Array): string[] {
  const text = (start: number, length: number): string =>
    new TextDecoder().decode(bytes.subarray(start, start + length)).replace(/\0+$/, '');
  try {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const json =
      text(0, 4) === 'glTF'
        ? text(GLB.json, view.getUint32(GLB.jsonLength, true))
        : text(0, bytes.length);
    const { buffers = [] } = JSON.parse(json) as { buffers?: { uri?: unknown }[] };
    return [...new Set(buffers.map(({ uri }) => uri).filter((uri) => typeof uri === 'string'))];
  } catch {
    return [];
  }
}

/** As on a disk, a model can name only files in or below its own folder. */
const leadsDown = (path: string): boolean => !/^\/|:|\\|(^|\/)\.\.(\/|$)/.test(path);

/** The model comes first. */
export async function filesOf(source: Source): Promise<[ModelFile, ...ModelFile[]]> {
  const model = { path: nameOf(source), bytes: await bytesOf(source) };
  if (!isAddress(source) || /^(blob|data):/.test(String(source))) return [model];
  const folder = String(source)
    .replace(/[?#].*/s, '')
    .replace(/[^/]*$/, '');
  const buffers = bufferUrisIn(model.bytes)
    .map((uri) => uri.replaceAll('\\', '/'))
    .filter((uri) => leadsDown(unescaped(uri)))
    .map(async (uri) => ({ path: unescaped(uri), bytes: await bytesOf(folder + uri) }));
  return [model, ...(await Promise.all(buffers))];
}
