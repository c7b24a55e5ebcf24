// A scene that outlives the servers that it runs on.
import { randomBytes } from 'node:crypto';

import type { MessageInitShape } from '@bufbuild/protobuf';

import { invalid } from '../errors.js';
import { type Frame, type SceneSchema, TickSchema } from '../generated/v1.js';
import { type TickInit, decode, encode } from '../messages.js';
import { checkAccess } from './access.js';
import { FailoverStream } from './failover_stream.js';
import { type RemoteSceneOptions, sceneSettingsOf } from './options.js';
import { ServerSearch } from './server_search.js';
import { TickLog } from './tick_log.js';

/**
 * Gives one frame for each tick, in order and with the same bits, however often the scene has to
 * move. Calls act in the order that they are made, awaited or not. Once it has ended, `receive`
 * gives the frames that had arrived, and then every call gives the reason.
 */
export class RemoteScene {
  readonly id: string;
  readonly #failover: FailoverStream;
  #closed: Promise<void> | undefined;

  private constructor(id: string, failover: FailoverStream) {
    this.id = id;
    this.#failover = failover;
  }

  /**
   * Creates the scene at the first of `addresses` that takes it. Its id is made up if empty, and is
   * refused as ALREADY_EXISTS if that server has it.
   */
  static async open(
    addresses: string | readonly string[],
    scene: MessageInitShape<typeof SceneSchema>,
    options: RemoteSceneOptions = {},
  ): Promise<RemoteScene> {
    return RemoteScene.#start([addresses].flat(), { scene: scene.id, open: scene }, options);
  }

  /** The same, from a snapshot. */
  static async restore(
    addresses: string | readonly string[],
    id: string,
    snapshot: Uint8Array,
    options: RemoteSceneOptions = {},
  ): Promise<RemoteScene> {
    if (!snapshot.length) throw invalid('missing: snapshot: it is empty');
    return RemoteScene.#start([addresses].flat(), { scene: id, restore: snapshot }, options);
  }

  static async #start(
    addresses: string[],
    first: TickInit,
    options: RemoteSceneOptions,
  ): Promise<RemoteScene> {
    const settings = sceneSettingsOf(options);
    if (addresses.length === 0) throw invalid('bad-address: give at least one');
    // A mistake in a spare address must not wait for the day that it is needed.
    for (const address of addresses) checkAccess(address, settings.client);

    // A copy, since the caller may change theirs before it is needed again.
    const opening = decode(TickSchema, encode(TickSchema, first));
    opening.scene ||= `scene-${randomBytes(8).toString('hex')}`;
    opening.heartbeat = true;
    const search = new ServerSearch(addresses, settings);
    const writer = await search.findFirstServer(opening).catch(async (failure: unknown) => {
      await search.delete(opening.scene);
      throw failure;
    });
    search.reset();
    const log = new TickLog(opening, writer.number, settings);
    return new RemoteScene(opening.scene, new FailoverStream(log, search, writer, settings));
  }

  /** The one that it uses, or used last. */
  get address(): string {
    return this.#failover.address;
  }

  /** How many ticks were sent whose frames have not been asked for. */
  get pending(): number {
    return this.#failover.pending;
  }

  /** `send`, then `receive`. */
  async step(tick: TickInit): Promise<Frame> {
    this.#failover.add(tick);
    return this.#failover.receive();
  }

  /**
   * Copies the tick at once, and waits only if over `ticksAhead` have no answer. The tick needs no
   * `scene` and no `number`. One that has a wrong one, or `open`, `restore`, `claim`, `heartbeat`
   * or `repeat`, is refused, and the scene goes on.
   */
  async send(tick: TickInit): Promise<void> {
    this.#failover.add(tick);
    return this.#failover.waitForRoom();
  }

  /** Waits for the next frame. */
  receive(): Promise<Frame> {
    return this.#failover.receive();
  }

  /** Whether `receive` would not wait, for a loop that must go on through a move. */
  ready(): boolean {
    return this.#failover.ready;
  }

  /** Stops, without waiting for frames, and deletes the scene unless another writer has it. */
  close(): Promise<void> {
    return (this.#closed ??= this.#failover.close());
  }
}
