// The Connect protocol's errors and envelopes.
import { base64Decode } from '@bufbuild/protobuf/wire';

import { SinewError, type Status, statusNamed } from '../errors.js';
import { ErrorInfoSchema } from '../generated/v1.js';
import { concatenate, decode } from '../messages.js';

interface ErrorJson {
  code: string;
  message?: string;
  details?: { type: string; value: string }[];
}

/** A byte of flags, and then the message's length in four. */
const ENVELOPE_BYTES = 5;
const END_FLAG = 2;

/** For an answer that is a proxy's own. */
const STATUS_OF_HTTP: Record<number, Status> = {
  400: 'INTERNAL',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
  404: 'UNIMPLEMENTED',
  429: 'UNAVAILABLE',
  502: 'UNAVAILABLE',
  503: 'UNAVAILABLE',
  504: 'UNAVAILABLE',
};

/** The server is away, or was not heard. The call may or may not have been applied. */
export const isOutage = ({ status }: SinewError): boolean =>
  status === 'UNAVAILABLE' || status === 'DEADLINE_EXCEEDED' || status === 'CANCELLED';

function fromJson({ code, message, details }: ErrorJson): SinewError {
  const info = details?.find(({ type }) => type === 'google.rpc.ErrorInfo');
  return new SinewError(
    statusNamed(code) ?? 'UNKNOWN',
    message ?? code,
    info && decode(ErrorInfoSchema, base64Decode(info.value)),
  );
}

/** For a response that is not a message of the type that was asked for. */
export async function errorIn(response: Response): Promise<SinewError> {
  const text = await response.text();
  try {
    return fromJson(JSON.parse(text) as ErrorJson);
  } catch {
    return new SinewError(
      STATUS_OF_HTTP[response.status] ?? 'UNKNOWN',
      `no-server: ${response.url} gave HTTP ${response.status}, and no answer of Sinew's`,
    );
  }
}

export function inEnvelope(message: Uint8Array): Uint8Array {
  const envelope = new Uint8Array(ENVELOPE_BYTES);
  new DataView(envelope.buffer).setUint32(1, message.length);
  return concatenate([envelope, message]);
}

/** The messages of a response that streams. It throws the error that the stream ends with. */
export async function* messagesIn(body: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = body.getReader();
  let rest: Uint8Array = new Uint8Array();
  const take = async (size: number): Promise<Uint8Array> => {
    const pieces = [rest];
    for (let length = rest.length; length < size;) {
      const { value } = await reader.read();
      if (!value) throw new Error('the stream was cut off');
      pieces.push(value);
      length += value.length;
    }
    const all = pieces.length > 1 ? concatenate(pieces) : rest;
    rest = all.subarray(size);
    return all.subarray(0, size);
  };
  for (;;) {
    const envelope = new DataView((await take(ENVELOPE_BYTES)).slice().buffer);
    const message = await take(envelope.getUint32(1));
    if (envelope.getUint8(0) & END_FLAG) {
      const { error } = JSON.parse(new TextDecoder().decode(message)) as { error?: ErrorJson };
      if (error) throw fromJson(error);
      return;
    }
    yield message;
  }
}
