// The replication functions of sinew.h.
import type { Library, Pointer } from '../engine/library.js';
import { SinewError, invalid } from '../errors.js';

type Destroy = (object: Pointer) => void;
type Create = (bytes: Pointer, size: number, setting: number, out: Pointer) => number;
type Take = (object: Pointer, items: Pointer, count: number) => number;
type Give = (object: Pointer, out: Pointer) => number;

interface Calls {
  _sinew_source_create: Create;
  _sinew_source_destroy: Destroy;
  _sinew_source_add: (
    source: Pointer,
    tick: Pointer,
    tickSize: number,
    frame: Pointer,
    frameSize: number,
  ) => number;
  _sinew_encoder_create: Give;
  _sinew_encoder_destroy: Destroy;
  _sinew_encoder_setup: Give;
  _sinew_encoder_place: (encoder: Pointer, x: number, y: number, z: number, far: number) => number;
  _sinew_encoder_show_only: Take;
  _sinew_encoder_show_all_but: Take;
  _sinew_encoder_encode: (encoder: Pointer, maxBytes: number, out: Pointer) => number;
  _sinew_encoder_acknowledge: Take;
  _sinew_decoder_create: Create;
  _sinew_decoder_destroy: Destroy;
  _sinew_decoder_update: Take;
  _sinew_decoder_receive: (decoder: Pointer, packet: Pointer, size: number, now: number) => number;
  _sinew_decoder_acknowledgement: Give;
  _sinew_decoder_sample: (decoder: Pointer, now: number, out: Pointer) => number;
  _sinew_decoder_sample_at: (decoder: Pointer, tick: bigint, part: number, out: Pointer) => number;
}

export const callsOf = (library: Library): Calls => library.exports as unknown as Calls;

/** Bytes as transports give them. */
export type Bytes = Uint8Array | ArrayBuffer;

/** No packet is longer. */
export const MOST_PACKET_BYTES = 65_536;

export function asBytes(name: string, bytes: Bytes): Uint8Array {
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes);
  if (bytes instanceof Uint8Array) return bytes;
  throw invalid(`wrong-type: ${name}: give a Uint8Array or an ArrayBuffer`);
}

export function asUint64(name: string, value: bigint | number): bigint {
  const whole = typeof value === 'bigint' || Number.isSafeInteger(value) ? BigInt(value) : -1n;
  if (BigInt.asUintN(64, whole) === whole) return whole;
  throw invalid(`out-of-range: ${name}: it is ${value}; give a whole number from 0`);
}

/** Lends `use` what a stranger sent, and returns why it was refused, or else ''. */
export function refusalOf(
  library: Library,
  name: string,
  bytes: Bytes,
  use: (copy: Pointer, size: number) => number,
): string {
  try {
    // One byte too many is enough to be refused, and the library's memory never shrinks.
    library.check(library.withBytes(asBytes(name, bytes).subarray(0, MOST_PACKET_BYTES + 1), use));
    return '';
  } catch (error) {
    if (error instanceof SinewError) return error.message;
    throw error;
  }
}
