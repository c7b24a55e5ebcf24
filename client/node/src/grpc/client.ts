// A connection to a Sinew server.
import { ServiceClient } from '../service_client.js';
import type { ClientOptions } from './options.js';
import { TickStream } from './tick_stream.js';
import { Transport } from './transport.js';

/** One method for each RPC. It retries nothing, and fails with the server's status and text. */
export class Client extends ServiceClient {
  readonly #transport: Transport;

  private constructor(transport: Transport) {
    super(transport);
    this.#transport = transport;
  }

  /** `address` is HOST:PORT or unix:PATH. It resolves once a Sinew server has answered. */
  static async connect(address: string, options: ClientOptions = {}): Promise<Client> {
    return new Client(await Transport.connect(address, options));
  }

  /** The stream starts with its first tick, which names its scene or opens one. */
  openStream(): TickStream {
    return new TickStream(this.#transport);
  }

  /** Refuses new calls, and lets the connection go once those under way have ended. */
  close(): void {
    this.#transport.close();
  }
}
