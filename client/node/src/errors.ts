// The one error that the client throws, and what its kinds mean for a scene.
import { fromBinary } from '@bufbuild/protobuf';
import type { StatusObject } from '@grpc/grpc-js';

import { type ErrorInfo, ErrorDetailsSchema } from './generated/v1.js';

/** In the order of gRPC's numbers, from 1. */
const STATUSES = [
  'CANCELLED',
  'UNKNOWN',
  'INVALID_ARGUMENT',
  'DEADLINE_EXCEEDED',
  'NOT_FOUND',
  'ALREADY_EXISTS',
  'PERMISSION_DENIED',
  'RESOURCE_EXHAUSTED',
  'FAILED_PRECONDITION',
  'ABORTED',
  'OUT_OF_RANGE',
  'UNIMPLEMENTED',
  'INTERNAL',
  'UNAVAILABLE',
  'DATA_LOSS',
  'UNAUTHENTICATED',
] as const;

/** The name of a gRPC status. */
export type Status = (typeof STATUSES)[number];

export class SinewError extends Error {
  override readonly name = 'SinewError';
  readonly status: Status;
  /** The stable word that the message starts with, such as `unknown-scene`. gRPC's own have ''. */
  readonly code: string;
  /** The limit that a server refused the call at, such as `memory_bytes`, or else ''. */
  readonly limit: string;

  constructor(status: Status, message: string, info?: ErrorInfo) {
    super(message);
    this.status = status;
    this.code = info?.reason ?? /^[a-z-]+(?=: )/.exec(message)?.[0] ?? '';
    this.limit = info?.metadata.limit ?? '';
  }
}

export const invalid = (message: string): SinewError => new SinewError('INVALID_ARGUMENT', message);

function infoOf({ metadata }: StatusObject): ErrorInfo | undefined {
  try {
    const [trailer = new Uint8Array()] = metadata.get('grpc-status-details-bin') as Buffer[];
    const { details } = fromBinary(ErrorDetailsSchema, trailer);
    return details.find(({ value }) => value?.domain === 'sinew')?.value;
  } catch {
    return undefined; // A proxy may give details of other types.
  }
}

export const fromGrpc = (end: StatusObject): SinewError =>
  new SinewError(STATUSES[end.code - 1] ?? 'UNKNOWN', end.details, infoOf(end));

/** Whether the network or the server caused a failure, so that another attempt may succeed. */
export function isTransient({ status, code }: SinewError): boolean {
  if (status === 'NOT_FOUND') return code !== 'scene-deleted';
  // gRPC resets a stream, any stream, when its buffers are full.
  if (status === 'RESOURCE_EXHAUSTED') return code === '';
  // The last three are how a stream ends when a proxy resets it.
  return ['UNAVAILABLE', 'DEADLINE_EXCEEDED', 'CANCELLED', 'INTERNAL', 'UNKNOWN'].includes(status);
}

/** Any other limit that ends a stream is the tick's own fault, and would on every server. */
export const isFull = ({ limit }: SinewError): boolean =>
  limit === 'memory_bytes' || limit === 'load_percent';

/** Another writer has the scene, or it was deleted. */
export const hasEndedElsewhere = ({ status, code }: SinewError): boolean =>
  status === 'ABORTED' || code === 'scene-deleted';

/** A stream ended so, and its server gave no reason. */
export const isStallOrCrash = ({ status, code }: SinewError): boolean =>
  (code === '' || code === 'timeout') && status !== 'RESOURCE_EXHAUSTED';

/** Gives a SinewError in place of throwing it. Anything else is a bug, and is thrown. */
export const orFailure = <T>(work: Promise<T>): Promise<T | SinewError> =>
  work.catch((error: unknown) => {
    if (error instanceof SinewError) return error;
    throw error;
  });

export const quoted = (text: string): string => JSON.stringify(text.slice(0, 200));

export const textOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export const noFrameDue = (): SinewError =>
  new SinewError('FAILED_PRECONDITION', 'no-frame-due: send a tick before receiving its frame');

export const notAFrame = (): SinewError =>
  new SinewError('DATA_LOSS', 'malformed: the answer is not the frame that was due');
