// A channel's sockets, which gRPC gives no way to destroy.
import type { Socket } from 'node:net';

import { ChannelCredentials, type experimental } from '@grpc/grpc-js';

/**
 * gRPC closes a connection gently, and so keeps one whose server has frozen, with all that is
 * queued on it, and the process cannot exit. Only the credentials get to see each socket, through
 * methods that are private to grpc-js, so package.json pins its version.
 */
export class SocketTracker extends ChannelCredentials {
  readonly #credentials: ChannelCredentials;
  readonly #sockets = new Set<Socket>();

  constructor(credentials: ChannelCredentials) {
    super();
    this.#credentials = credentials;
  }

  destroySockets(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  _isSecure(): boolean {
    return this.#credentials._isSecure();
  }

  _equals(other: ChannelCredentials): boolean {
    return other === this;
  }

  _createSecureConnector(
    ...settings: Parameters<ChannelCredentials['_createSecureConnector']>
  ): experimental.SecureConnector {
    const connector = this.#credentials._createSecureConnector(...settings);
    return {
      connect: (socket) => {
        this.#sockets.add(socket.once('close', () => this.#sockets.delete(socket)));
        return connector.connect(socket);
      },
      waitForReady: () => connector.waitForReady(),
      getCallCredentials: () => connector.getCallCredentials(),
      destroy: () => connector.destroy(),
    };
  }
}
