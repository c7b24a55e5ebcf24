// What a caller can set, with its defaults and ranges.
import type { SinewError } from '../errors.js';
import { checkNames, withDefaults } from '../options.js';

/** The files are PEM, and are read again for each connection. */
export interface TlsOptions {
  /** The path of the authorities to trust. Default: Node's. */
  ca?: string;
  /** The path of the client's own certificate, for mutual TLS. */
  certificate?: string;
  /** The path of its key. */
  key?: string;
  /** The name in the server's certificate. Default: the address's host. */
  serverName?: string;
}

/** How a client reaches a server, and proves who it is. */
export interface ClientOptions {
  /** `true`, or any object, turns TLS on. */
  tls?: boolean | TlsOptions;
  /** A bearer token. No error quotes it. */
  token?: string;
  /** Lets the token go beyond loopback without TLS. */
  plaintextToken?: boolean;
  /** For a server that does not answer. A refused connection fails at once. Default 5 s. */
  connectTimeoutMs?: number;
  /** For each call, and for each frame that a stream owes. Default 5 min. */
  callTimeoutMs?: number;
}

/** One interruption that a scene has come through. */
export interface SceneMove {
  /** Undefined if the server was draining. */
  cause: SinewError | undefined;
  /** Behind a proxy, both are the proxy's address. */
  from: string;
  to: string;
  /** The scene was found as it had been left, and was not restored. */
  tookOver: boolean;
  /** Ticks that were solved again, and whose frames were dropped. */
  replayed: number;
  /** From the first sign of trouble until the next frame, or until all is ready for a tick. */
  pauseMs: number;
}

export interface RemoteSceneOptions {
  /** TLS and the token. `silenceMs` takes the place of its timeouts. */
  client?: ClientOptions;
  /** While paused. Keep it well under a proxy's idle timeout and the server's grace. Default 1 s. */
  heartbeatMs?: number;
  /**
   * A connection that owes an answer for this long is dropped. So that a slow tick can finish, the
   * time doubles after each silence, until there is a new frame. Default 2 s.
   */
  silenceMs?: number;
  /** No attempt to find a server starts later than this after the last was lost. Default 30 s. */
  giveUpMs?: number;
  /** A snapshot is taken after so many ticks. Default 120. */
  snapshotTicks?: number;
  /** Or after so many bytes of ticks. Default 64 MiB. */
  snapshotBytes?: number;
  /** `send` waits while more than this many ticks have no answer. Default 256. */
  ticksAhead?: number;
  /** Hears of each move. What it throws is an uncaught exception, as from any event listener. */
  onMove?: (move: SceneMove) => void;
}

const CLIENT_DEFAULTS = { connectTimeoutMs: 5000, callTimeoutMs: 300_000 };

const SCENE_DEFAULTS = {
  heartbeatMs: 1000,
  silenceMs: 2000,
  giveUpMs: 30_000,
  snapshotTicks: 120,
  snapshotBytes: 64 << 20,
  ticksAhead: 256,
};

export type ClientSettings = ClientOptions & typeof CLIENT_DEFAULTS;
export type SceneSettings = RemoteSceneOptions & typeof SCENE_DEFAULTS & { client: ClientSettings };

export function clientSettingsOf(options: ClientOptions): ClientSettings {
  checkNames('client', options, [
    'tls',
    'token',
    'plaintextToken',
    ...Object.keys(CLIENT_DEFAULTS),
  ]);
  if (options.tls && options.tls !== true) {
    checkNames('tls', options.tls, ['ca', 'certificate', 'key', 'serverName']);
  }
  return withDefaults(CLIENT_DEFAULTS, options);
}

export function sceneSettingsOf(options: RemoteSceneOptions): SceneSettings {
  checkNames('scene', options, ['client', 'onMove', ...Object.keys(SCENE_DEFAULTS)]);
  return {
    ...withDefaults(SCENE_DEFAULTS, options),
    client: clientSettingsOf(options.client ?? {}),
  };
}
