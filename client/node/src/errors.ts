// The one error that the client throws.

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

  constructor(status: Status, message: string) {
    super(message);
    this.status = status;
    this.code = /^[a-z-]+(?=: )/.exec(message)?.[0] ?? '';
  }
}

export const invalid = (message: string): SinewError => new SinewError('INVALID_ARGUMENT', message);

export const fromGrpc = ({ code, details }: { code: number; details: string }): SinewError =>
  new SinewError(STATUSES[code - 1] ?? 'UNKNOWN', details);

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
