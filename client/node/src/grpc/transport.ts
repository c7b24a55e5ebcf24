// The gRPC side of a client.
import type { DescMessage, MessageInitShape, MessageShape } from '@bufbuild/protobuf';
import * as grpc from '@grpc/grpc-js';

import { SinewError } from '../errors.js';
import { IkService } from '../generated/v1.js';
import { decode, encode } from '../messages.js';
import { type CallTransport, type Method, headersFor, pathOf } from '../service_client.js';
import { prepareChannel, whyNotConnected } from './access.js';
import { Connection } from './connection.js';
import { fromGrpc, orFailure } from './failures.js';
import { type ClientOptions, clientSettingsOf } from './options.js';

const asItIs = (wire: Uint8Array): Buffer => Buffer.from(wire.buffer, wire.byteOffset, wire.length);

export class Transport implements CallTransport {
  readonly callTimeoutMs: number;
  readonly connection: Connection;
  readonly #token: string | undefined;
  #closed = false;

  private constructor(connection: Connection, token: string | undefined, callTimeoutMs: number) {
    this.connection = connection;
    this.#token = token;
    this.callTimeoutMs = callTimeoutMs;
  }

  /**
   * Resolves once a Sinew server has answered. With `share`, it may use the connection of others
   * that have the same address and access.
   */
  static async connect(address: string, options: ClientOptions, share = false): Promise<Transport> {
    const { connectTimeoutMs, callTimeoutMs } = clientSettingsOf(options);
    const plan = await prepareChannel(address, options);
    const key = JSON.stringify([address, options.token, options.tls, connectTimeoutMs]);
    const connection = share ? Connection.join(key, plan) : new Connection(plan);
    const transport = new Transport(connection, options.token, callTimeoutMs);
    const failure = await orFailure(transport.#greet(connectTimeoutMs));
    if (!failure) return transport;
    connection.retire();
    transport.discard();
    // Others may have taken all the streams that the connection is allowed.
    if (connection.answered) return Transport.connect(address, options);
    throw whyNotConnected(failure, address, options);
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
  stream(scene?: string): grpc.ClientDuplexStream<Uint8Array, Uint8Array> {
    const path = pathOf(IkService.method.stream);
    return this.#open.makeBidiStreamRequest(path, asItIs, asItIs, this.#headers(scene));
  }

  /** Calls that are under way go on. */
  close(): void {
    this.#leave({ gently: true });
  }

  /** Closes it and, unless others have the connection, drops whatever is still on its way. */
  discard(): void {
    this.#leave({ gently: false });
  }

  #leave(how: { gently: boolean }): void {
    if (!this.#closed) this.connection.leave(how);
    this.#closed = true;
  }

  /** Asks whether a Sinew server is there, unless that is known. */
  async #greet(timeoutMs: number): Promise<undefined> {
    if (!this.connection.answered)
      await this.call(IkService.method.getServerInfo, {}, '', timeoutMs);
    this.connection.answered = true;
  }

  get #open(): grpc.Client {
    if (!this.#closed) return this.connection.client;
    throw new SinewError('FAILED_PRECONDITION', 'client-closed: it was closed; connect again');
  }

  #headers(scene?: string): grpc.Metadata {
    const metadata = new grpc.Metadata();
    for (const [name, value] of Object.entries(headersFor(this.#token, scene)))
      metadata.set(name, value);
    return metadata;
  }
}
