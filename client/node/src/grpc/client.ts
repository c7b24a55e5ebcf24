// A connection to a Sinew server.
import { type MessageInitShape as Init, create } from '@bufbuild/protobuf';

import { invalid, quoted } from '../errors.js';
import * as v1 from '../generated/v1.js';
import { type TickInit, sceneOf } from '../messages.js';
import type { ClientOptions } from './options.js';
import { TickStream } from './tick_stream.js';
import { Transport } from './transport.js';

const rpc = v1.IkService.method;
const ORDERS = { cpu: v1.ListScenesRequest_Order.CPU, memory: v1.ListScenesRequest_Order.MEMORY };

/** One method for each RPC. It retries nothing, and fails with the server's status and text. */
export class Client {
  readonly #transport: Transport;

  private constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** `address` is HOST:PORT or unix:PATH. It resolves once a Sinew server has answered. */
  static async connect(address: string, options: ClientOptions = {}): Promise<Client> {
    return new Client(await Transport.connect(address, options));
  }

  /** Runs a whole scenario, whose imports must have been resolved, in a scene of its own. */
  solve(scenario: Init<typeof v1.ScenarioSchema>): Promise<v1.SolveResponse> {
    return this.#transport.call(rpc.solve, { scenario });
  }

  /** The stream starts with its first tick, which names its scene or opens one. */
  openStream(): TickStream {
    return new TickStream(this.#transport);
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

  /** Refuses new calls, and lets the connection go once those under way have ended. */
  close(): void {
    this.#transport.close();
  }
}
