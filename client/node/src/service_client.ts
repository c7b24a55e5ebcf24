// The calls that every client has, whatever carries them.
import {
  type DescMessage,
  type MessageInitShape as Init,
  type MessageShape,
  create,
} from '@bufbuild/protobuf';

import { invalid, quoted } from './errors.js';
import * as v1 from './generated/v1.js';
import { type TickInit, sceneOf } from './messages.js';

export interface Method<Request, Response> {
  name: string;
  input: Request;
  output: Response;
}

/** `scene` is the id that a proxy routes the call by. */
export interface CallTransport {
  call<Request extends DescMessage, Response extends DescMessage>(
    method: Method<Request, Response>,
    request: Init<Request>,
    scene?: string,
  ): Promise<MessageShape<Response>>;

  /** Ends when the caller stops, or quietly when `signal` aborts. */
  follow<Request extends DescMessage, Response extends DescMessage>(
    method: Method<Request, Response>,
    request: Init<Request>,
    scene?: string,
    signal?: AbortSignal,
  ): AsyncGenerator<MessageShape<Response>, void>;
}

export const pathOf = ({ name }: { name: string }): string => `/${v1.IkService.typeName}/${name}`;

/** A longer id could overflow the headers, and the server's reason for refusing it be lost. */
const MOST_ID_BYTES = 1024;

function percentEncoded(byte: number): string {
  const plain = String.fromCharCode(byte);
  return /[\w.~-]/.test(plain) ? plain : `%${byte.toString(16).toUpperCase().padStart(2, '0')}`;
}

/** The token, and the header that proxies route by. */
export function headersFor(token: string | undefined, scene = ''): Record<string, string> {
  const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
  const id = new TextEncoder().encode(scene);
  if (id.length > 0 && id.length <= MOST_ID_BYTES) {
    headers['sinew-scene'] = Array.from(id, percentEncoded).join('');
  }
  return headers;
}

const rpc = v1.IkService.method;
const ORDERS = { cpu: v1.ListScenesRequest_Order.CPU, memory: v1.ListScenesRequest_Order.MEMORY };

/** One method for each RPC but Stream. Each fails with the server's status and text. */
export class ServiceClient {
  readonly #transport: CallTransport;

  protected constructor(transport: CallTransport) {
    this.#transport = transport;
  }

  /** Runs a whole scenario, whose imports must have been resolved, in a scene of its own. */
  solve(scenario: Init<typeof v1.ScenarioSchema>): Promise<v1.SolveResponse> {
    return this.#transport.call(rpc.solve, { scenario });
  }

  /** One tick without a stream. */
  step(tick: TickInit): Promise<v1.Frame> {
    return this.#transport.call(rpc.step, tick, sceneOf(tick));
  }

  createScene(scene: Init<typeof v1.SceneSchema>): Promise<v1.CreateSceneResponse> {
    return this.#transport.call(rpc.createScene, { scene }, scene.id);
  }

  getScene(id: string): Promise<v1.GetSceneResponse> {
    return this.#transport.call(rpc.getScene, { id }, id);
  }

  /** The results of the scene's last tick, for `sessions` or else all. Its writer goes on. */
  async inspectScene(
    id: string,
    output?: Init<typeof v1.OutputSchema>,
    sessions?: bigint[],
  ): Promise<v1.Frame> {
    const { frame } = await this.#transport.call(rpc.inspectScene, { id, output, sessions }, id);
    return frame ?? create(v1.FrameSchema);
  }

  /** Casts rays at a scene, now or in its history. Its writer goes on. */
  raycast(request: Init<typeof v1.RaycastRequestSchema>): Promise<v1.RaycastResponse> {
    return this.#transport.call(rpc.raycast, request, request.id);
  }

  /** Follows a scene that someone else ticks, until the loop is left or `signal` aborts. */
  watch(
    request: Init<typeof v1.WatchRequestSchema>,
    { signal }: { signal?: AbortSignal } = {},
  ): AsyncGenerator<v1.WatchResponse, void> {
    return this.#transport.follow(rpc.watch, request, request.id, signal);
  }

  /** The whole scene as of its last tick. Its writer goes on. */
  snapshot(id: string): Promise<v1.SnapshotResponse> {
    return this.#transport.call(rpc.snapshot, { id }, id);
  }

  /** Creates the scene, or replaces it and ends its stream. Gives the number of its last tick. */
  async restore(id: string, snapshot: Uint8Array): Promise<bigint> {
    return (await this.#transport.call(rpc.restore, { id, snapshot }, id)).lastNumber;
  }

  /** Every scene, by rising id. */
  async listScenes(): Promise<v1.SceneInfo[]> {
    const scenes: v1.SceneInfo[] = [];
    let pageToken = '';
    do {
      const page = await this.#transport.call(rpc.listScenes, { pageToken });
      scenes.push(...page.scenes);
      pageToken = page.nextPageToken;
    } while (pageToken);
    return scenes;
  }

  /** Up to `count` scenes, and at most 1,000, by falling `cpuShare` or `memoryBytes`. */
  async costliestScenes(by: keyof typeof ORDERS = 'cpu', count = 10): Promise<v1.SceneInfo[]> {
    if (!Object.hasOwn(ORDERS, by)) {
      throw invalid(`out-of-range: by: it is ${quoted(String(by))}; give "cpu" or "memory"`);
    }
    if (!(count >= 1)) throw invalid(`out-of-range: count: it is ${count}; give 1 or more`);
    const request = { order: ORDERS[by], pageSize: Math.min(Math.floor(count), 1000) };
    return (await this.#transport.call(rpc.listScenes, request)).scenes;
  }

  async deleteScene(id: string, identity = ''): Promise<void> {
    await this.#transport.call(rpc.deleteScene, { id, identity }, id);
  }

  checkRig(rig: Init<typeof v1.RigSchema>): Promise<v1.CheckRigResponse> {
    return this.#transport.call(rpc.checkRig, { rig });
  }

  getServerInfo(): Promise<v1.GetServerInfoResponse> {
    return this.#transport.call(rpc.getServerInfo, {});
  }
}
