// Places a scene on one server, and opens the stream that ticks it.
import type { MessageInitShape } from '@bufbuild/protobuf';

import { SinewError } from '../errors.js';
import { type ClaimSchema, type Tick, TickSchema } from '../generated/v1.js';
import { encode } from '../messages.js';
import { isTransient, notAFrame, orFailure } from './failures.js';
import { StreamCall } from './stream_call.js';
import type { Transport } from './transport.js';

/** The stream that ticks a scene. It starts with no tick in flight. */
export interface WriterStream {
  transport: Transport;
  stream: StreamCall;
  /** Of the scene's last tick. */
  number: bigint;
  /** These two are as in Placement. */
  server: bigint;
  tookOver: boolean;
}

/** The server decides, by `claim`, whether to use `opening` or a copy that it has. */
export async function place(
  transport: Transport,
  opening: Tick,
  claim: MessageInitShape<typeof ClaimSchema>,
  patienceMs: () => number,
): Promise<WriterStream> {
  const { scene, open, restore } = opening;
  const handshake = async (
    contents: Partial<Pick<Tick, 'open' | 'restore'>>,
  ): Promise<WriterStream> => {
    const stream = new StreamCall(transport, scene, patienceMs);
    stream.write(encode(TickSchema, { ...contents, scene, heartbeat: true, claim }));
    const { heartbeat, number, placement } = (await stream.next()).frame;
    const { server = 0n, tookOver = false } = placement ?? {};
    if (heartbeat) return { transport, stream, number, server, tookOver };
    stream.cancel();
    throw notAFrame();
  };
  const writer = await orFailure(handshake({ open, restore }));
  if (!(writer instanceof SinewError)) return writer;
  if (claim.answered === undefined || writer.limit !== 'memory_bytes') throw writer;
  // The scene's own copy may be what fills the server. This takes it over, or else frees it.
  const alone = await orFailure(handshake({}));
  if (alone instanceof SinewError) throw isTransient(alone) ? writer : alone;
  return alone;
}
