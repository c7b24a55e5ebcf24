// One gRPC channel, and the process's list of those that RemoteScenes share.
//
// A server reads many small scenes' ticks from one socket more cheaply than from one each. A scene
// that doubts a connection retires it: those that are on it stay, and no other joins. It closes
// when the last has left.
import * as grpc from '@grpc/grpc-js';

import type { ChannelPlan } from './access.js';
import { SocketTracker } from './socket_tracker.js';

/** HTTP/2 asks every server and proxy to allow so many streams at once. */
const MOST_SCENES = 100;
const ALWAYS_IN_FLIGHT = 16;
/** A larger message would hold up the other scenes of its connection. Snapshots come seldom. */
export const MOST_SHARED_MESSAGE_BYTES = 128 << 10;
export const MOST_SHARED_SNAPSHOT_BYTES = 1 << 20;

const CHANNEL_OPTIONS: grpc.ChannelOptions = {
  'grpc.max_receive_message_length': -1,
  // With the default of 64 KiB, a crowd's frame would stop many times to wait for leave.
  'grpc-node.flow_control_window': 16 << 20,
  // gRPC's own sharing would pass one client's reconnection delay on to the next.
  'grpc.use_local_subchannel_pool': 1,
  // Whether a tick is safe to repeat is for the caller to say.
  'grpc.enable_retries': 0,
  'grpc.service_config_disable_resolution': 1,
};

/** With the key of each. */
const joinable = new Map<Connection, string>();

/** Each of its users makes one call at a time. */
export class Connection {
  readonly client: grpc.Client;
  /** Whether a Sinew server has answered on it. */
  answered = false;
  readonly #sockets: SocketTracker;
  #users = 1;

  /** No other can join it. */
  constructor({ uri, credentials, settings }: ChannelPlan) {
    this.#sockets = new SocketTracker(credentials);
    this.client = new grpc.Client(uri, this.#sockets, { ...CHANNEL_OPTIONS, ...settings });
  }

  /** One that was opened with the same `key` and has room, or else a new one to share. */
  static join(key: string, plan: ChannelPlan): Connection {
    for (const [connection, itsKey] of joinable) {
      if (itsKey !== key || connection.#users >= MOST_SCENES) continue;
      ++connection.#users;
      return connection;
    }
    const connection = new Connection(plan);
    joinable.set(connection, key);
    return connection;
  }

  get isShared(): boolean {
    return this.#users > 1;
  }

  /**
   * Whether a scene with so many ticks of about that size in flight must wait for a frame. A proxy
   * stops reading a whole connection while it has no room for one stream's backlog.
   */
  isBackedUp(inFlight: number, tickBytes: number): boolean {
    const large = inFlight * tickBytes > MOST_SHARED_MESSAGE_BYTES / 2;
    return inFlight >= ALWAYS_IN_FLIGHT && large && this.isShared;
  }

  retire(): void {
    joinable.delete(this);
  }

  /** Retires it if it has just one user, and says whether it did. */
  tryToKeep(): boolean {
    if (!this.isShared) this.retire();
    return !this.isShared;
  }

  /** The last user closes it. Unless `gently`, that drops whatever is still on its way. */
  leave({ gently }: { gently: boolean }): void {
    const last = this.tryToKeep();
    --this.#users;
    if (last) this.client.close();
    if (last && !gently) this.#sockets.destroySockets();
  }
}
