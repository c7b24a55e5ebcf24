// The gRPC side of a client.
import type { DescMessage, MessageInitShape, MessageShape } from '@bufbuild/protobuf';
import * as grpc from '@grpc/grpc-js';

import { prepareChannel, whyNotConnected } from './access.js';
import { SinewError, fromGrpc, orFailure } from './errors.js';
import { IkService } from './generated/v1.js';
import { decode, encode } from './messages.js';
import { type ClientOptions, clientSettingsOf } from './options.js';
import { SocketTracker } from './socket_tracker.js';

interface Method<Request, Response> {
  name: string;
  input: Request;
  output: Response;
}

const CHANNEL_OPTIONS: grpc.ChannelOptions = {
  'grpc.max_receive_message_length': -1,
  // With the default of 64 KiB, a crowd's frame would stop many times to wait for leave.
  'grpc-node.flow_control_window': 16 << 20,
  // A shared connection would pass one client's reconnection delay on to the next.
  'grpc.use_local_subchannel_pool': 1,
  // Whether a tick is safe to repeat is for the caller to say.
  'grpc.enable_retries': 0,
  'grpc.service_config_disable_resolution': 1,
};

/** A longer id could overflow the metadata, and the server's reason for refusing it be lost. */
const MOST_ID_BYTES = 1024;

const pathOf = ({ name }: { name: string }): string => `/${IkService.typeName}/${name}`;
const asItIs = (wire: Buffer): Buffer => wire;

const percentEncoded = (bytes: Buffer): string =>
  bytes
    .toString('latin1')
    .replace(/[^\w.~-]/g, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`);

export class Transport {
  readonly callTimeoutMs: number;
  readonly #token: string | undefined;
  readonly #sockets: SocketTracker;
  #client: grpc.Client | undefined;

  private constructor(
    client: grpc.Client,
    sockets: SocketTracker,
    token: string | undefined,
    callTimeoutMs: number,
  ) {
    this.#client = client;
    this.#sockets = sockets;
    this.#token = token;
    this.callTimeoutMs = callTimeoutMs;
  }

  /** Resolves once a Sinew server has answered. */
  static async connect(address: string, options: ClientOptions): Promise<Transport> {
    const { connectTimeoutMs, callTimeoutMs } = clientSettingsOf(options);
    const { uri, credentials, settings } = await prepareChannel(address, options);
    const sockets = new SocketTracker(credentials);
    const client = new grpc.Client(uri, sockets, { ...CHANNEL_OPTIONS, ...settings });
    const transport = new Transport(client, sockets, options.token, callTimeoutMs);
    const { getServerInfo } = IkService.method;
    const info = await orFailure(transport.call(getServerInfo, {}, '', connectTimeoutMs));
    if (!(info instanceof SinewError)) return transport;
    transport.discard();
    throw whyNotConnected(info, address, options);
  }

  call<Request extends DescMessage, Response extends DescMessage>(
    method: Method<Request, Response>,
    request: MessageInitShape<Request>,
    scene?: string,
    timeoutMs = this.callTimeoutMs,
  ): Promise<MessageShape<Response>> {
    return new Promise((resolve, reject) => {
      this.#open.makeUnaryRequest(
        pathOf(method),
        asItIs,
        (wire) => decode(method.output, wire),
        encode(method.input, request),
        this.#headers(scene),
        { deadline: Date.now() + timeoutMs },
        (error, response) =>
          error ? reject(fromGrpc(error)) : resolve(response as MessageShape<Response>),
      );
    });
  }

  /** Ends when the caller stops, or quietly when `signal` aborts. */
  async *follow<Request extends DescMessage, Response extends DescMessage>(
    method: Method<Request, Response>,
    request: MessageInitShape<Request>,
    scene?: string,
    signal?: AbortSignal,
  ): AsyncGenerator<MessageShape<Response>, void> {
    if (signal?.aborted) return;
    const call = this.#open.makeServerStreamRequest(
      pathOf(method),
      asItIs,
      (wire) => decode(method.output, wire),
      encode(method.input, request),
      this.#headers(scene),
    );
    const cancel = (): void => call.cancel();
    signal?.addEventListener('abort', cancel);
    call.on('error', () => undefined); // The cancel's comes after the loop has let go.
    try {
      yield* call as AsyncIterable<MessageShape<Response>>;
    } catch (error) {
      if (!signal?.aborted) throw fromGrpc(error as grpc.ServiceError);
    } finally {
      signal?.removeEventListener('abort', cancel);
      cancel();
    }
  }

  /** Starts the RPC Stream, with its ticks and frames as bytes. */
  stream(scene?: string): grpc.ClientDuplexStream<Buffer, Buffer> {
    const path = pathOf(IkService.method.stream);
    return this.#open.makeBidiStreamRequest(path, asItIs, asItIs, this.#headers(scene));
  }

  /** Calls that are under way go on. */
  close(): void {
    this.#client?.close();
    this.#client = undefined;
  }

  /** Closes it, and drops whatever is still on its way. */
  discard(): void {
    this.close();
    this.#sockets.destroySockets();
  }

  get #open(): grpc.Client {
    if (this.#client) return this.#client;
    throw new SinewError('FAILED_PRECONDITION', 'client-closed: it was closed; connect again');
  }

  /** The token, and the header that proxies route by. */
  #headers(scene = ''): grpc.Metadata {
    const headers = new grpc.Metadata();
    if (this.#token) headers.set('authorization', `Bearer ${this.#token}`);
    const id = Buffer.from(scene);
    if (id.length > 0 && id.length <= MOST_ID_BYTES) headers.set('sinew-scene', percentEncoded(id));
    return headers;
  }
}
