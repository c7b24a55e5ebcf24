// What the ways that a call can fail mean for a scene.
import { fromBinary } from '@bufbuild/protobuf';
import type { StatusObject } from '@grpc/grpc-js';

import { SinewError, statusOf } from '../errors.js';
import { type ErrorInfo, ErrorDetailsSchema } from '../generated/v1.js';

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
  new SinewError(statusOf(end.code), end.details, infoOf(end));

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

export const noFrameDue = (): SinewError =>
  new SinewError('FAILED_PRECONDITION', 'no-frame-due: send a tick before receiving its frame');

export const notAFrame = (): SinewError =>
  new SinewError('DATA_LOSS', 'malformed: the answer is not the frame that was due');
