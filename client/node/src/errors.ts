// The one error that the package throws.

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

export const statusOf = (code: number): Status => STATUSES[code - 1] ?? 'UNKNOWN';

/** From Connect's name for it. */
export const statusNamed = (name: string): Status | undefined =>
  name === 'canceled' ? 'CANCELLED' : STATUSES.find((status) => status === name.toUpperCase());

/** What a server says of an error in its ErrorInfo. */
interface Details {
  reason: string;
  metadata: Record<string, string>;
}

export class SinewError extends Error {
  override readonly name = 'SinewError';
  readonly status: Status;
  /** The stable word that the message starts with, such as `unknown-scene`. gRPC's own have ''. */
  readonly code: string;
  /** The limit that a server refused the call at, such as `memory_bytes`, or else ''. */
  readonly limit: string;

  constructor(status: Status, message: string, info?: Details) {
    super(message);
    this.status = status;
    this.code = info?.reason ?? /^[a-z-]+(?=: )/.exec(message)?.[0] ?? '';
    this.limit = info?.metadata.limit ?? '';
  }
}

export const invalid = (message: string): SinewError => new SinewError('INVALID_ARGUMENT', message);

export const quoted = (text: string): string => JSON.stringify(text.slice(0, 200));

export const textOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
