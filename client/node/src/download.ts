// Files that a caller gives by address, or as bytes.
import { SinewError, invalid, quoted, textOf } from './errors.js';

/** A URL to fetch, or the file's contents. */
export type Source = string | URL | Blob | ArrayBuffer | ArrayBufferView;

export const isAddress = (source: unknown): source is string | URL =>
  typeof source === 'string' || source instanceof URL;

async function download(address: string | URL): Promise<ArrayBuffer> {
  const failure = (cause: string): SinewError =>
    new SinewError('NOT_FOUND', `file-access: ${quoted(String(address))}: ${cause}`);
  const response = await fetch(address).catch((error: unknown) => {
    throw failure(`cannot fetch it: ${textOf(error)}; give a URL, or the file's bytes`);
  });
  if (!response.ok) throw failure(`the server answered ${response.status}; check the address`);
  const bytes = await response.arrayBuffer();
  // Development servers answer with their page for any file that they lack.
  if (/^\s*<(!doctype )?html/i.test(new TextDecoder().decode(bytes.slice(0, 64)))) {
    throw failure('the server answered with a web page; check the address');
  }
  return bytes;
}

export async function bytesOf(source: Source): Promise<Uint8Array<ArrayBuffer>> {
  if (isAddress(source)) return new Uint8Array(await download(source));
  if (source instanceof Blob) return new Uint8Array(await source.arrayBuffer());
  if (source instanceof ArrayBuffer) return new Uint8Array(source);
  if (!ArrayBuffer.isView(source)) throw invalid("wrong-type: give a URL, or the file's bytes");
  return new Uint8Array(source.buffer as ArrayBuffer, source.byteOffset, source.byteLength);
}
