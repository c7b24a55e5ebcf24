// What a RemoteScene does in the background: takes frames, sends heartbeats and recovers.
import { SinewError, noFrameDue, notAFrame, orFailure } from './errors.js';
import { type Frame, IkService, TickSchema } from './generated/v1.js';
import { Inbox } from './inbox.js';
import { type TickInit, encode } from './messages.js';
import type { SceneMove, SceneSettings } from './options.js';
import { type Link, mayPass } from './placement.js';
import type { ServerSearch } from './server_search.js';
import type { TickLog } from './tick_log.js';

/** A move that has not yet led to a new frame. */
interface Outage {
  move: Omit<SceneMove, 'pauseMs'>;
  since: number;
  answered: number;
}

// Any other limit that ends a stream is the tick's own fault, and would on every server.
const isShortOfMemory = ({ status, message }: SinewError): boolean =>
  status === 'RESOURCE_EXHAUSTED' && message.includes('memory_bytes');

function drop({ stream, transport }: Link): void {
  stream.cancel();
  transport.discard();
}

/** Callers add ticks and take frames. Only `#run` replaces the link and shortens the log. */
export class SceneKeeper {
  readonly #log: TickLog;
  readonly #search: ServerSearch;
  readonly #settings: SceneSettings;
  readonly #frames = new Inbox<Frame>();
  /** Where senders wait who are too far ahead. */
  readonly #room = new Inbox<void>();
  readonly #ending = new AbortController();
  readonly #heartbeat: NodeJS.Timeout;
  readonly #running: Promise<void>;
  #link: Link;
  #outage: Outage | undefined;
  #end: Error | undefined;
  /** New ticks go to the link. */
  #flowing = false;

  // Each is the place in the log of the first tick that has not been:
  #asked = 0; // asked for by `receive`,
  #answered = 0; // answered on any link,
  #solved = 0; // answered on this one,
  #written = 0; // written to this one,
  #everWritten = 0; // written to any.

  /** Frames that this link owes, heartbeats' included, and since when. */
  #owed = 0;
  #owedSince = 0;
  /** When a draining server may be left, or when leaving it began. */
  #leaveAt = 0;

  constructor(log: TickLog, search: ServerSearch, link: Link, settings: SceneSettings) {
    this.#log = log;
    this.#search = search;
    this.#settings = settings;
    this.#link = link;
    this.#heartbeat = setTimeout(() => {
      if (this.#flowing && this.#owed === 0) this.#beat({ snapshot: false });
    }, settings.heartbeatMs);
    this.#startFlowing();
    this.#running = this.#run().catch((reason: Error) => this.#stop(reason));
  }

  get address(): string {
    return this.#search.address;
  }

  get pending(): number {
    return this.#log.end - this.#asked;
  }

  get ready(): boolean {
    return this.#asked < this.#answered || this.pending === 0 || this.#end !== undefined;
  }

  add(tick: TickInit): void {
    if (this.#end) throw this.#end;
    this.#log.add(tick);
    this.#flush();
  }

  async waitForRoom(): Promise<void> {
    if (this.#log.end - this.#answered > this.#settings.ticksAhead) await this.#room.take();
  }

  async receive(): Promise<Frame> {
    if (this.pending === 0) throw this.#end ?? noFrameDue();
    ++this.#asked;
    return this.#frames.take();
  }

  async close(): Promise<void> {
    const earlier = this.#end;
    this.#stop(new SinewError('FAILED_PRECONDITION', 'scene-closed: it was closed; open another'));
    await this.#running;
    const isAnothers =
      earlier instanceof SinewError && ['ABORTED', 'NOT_FOUND'].includes(earlier.status);
    const id = this.#log.opening.scene;
    try {
      if (!isAnothers) await this.#link.transport.call(IkService.method.deleteScene, { id }, id);
    } catch (error) {
      // After an earlier error, this one would only hide it.
      if (earlier) return;
      if (!(error instanceof SinewError && error.code === 'client-closed')) throw error;
      throw new SinewError('UNAVAILABLE', 'unreachable: the scene has no server to delete it');
    } finally {
      drop(this.#link);
    }
  }

  /** Throws the reason for the scene's end. */
  async #run(): Promise<void> {
    while (!this.#end) {
      const frame = await orFailure(this.#link.stream.next());
      if (this.#end) return;
      if (frame instanceof SinewError) {
        if (!mayPass(frame) && !isShortOfMemory(frame)) throw frame;
        await this.#recover(frame);
      } else {
        const { draining } = frame;
        this.#take(frame);
        if (draining) await this.#leave();
      }
      this.#reportIfCaughtUp();
    }
  }

  #take(frame: Frame): void {
    if (this.#owed === 0 || (!frame.heartbeat && this.#solved === this.#written)) throw notAFrame();
    if (!frame.heartbeat) ++this.#solved;
    if (frame.number !== this.#log.numberBefore(this.#solved)) throw notAFrame();
    --this.#owed;
    this.#owedSince = performance.now();
    this.#heartbeat.refresh();

    const isNew = this.#solved > this.#answered;
    const wanted = isNew && this.#log.at(this.#answered).callerWantsSnapshot;
    if (frame.snapshot.length > 0) this.#log.shorten(this.#solved, frame.snapshot);
    if (!isNew) return;
    ++this.#answered;
    frame.draining = false;
    if (!wanted) frame.snapshot = new Uint8Array();
    this.#frames.put(frame);
    if (this.#room.awaited) this.#room.put();
  }

  /**
   * Holds new ticks back, takes a snapshot and looks for another server. The old one is kept until
   * there is one, since it goes on serving until its grace time is over.
   */
  async #leave(): Promise<void> {
    if (this.#flowing && performance.now() >= this.#leaveAt) {
      this.#flowing = false;
      this.#leaveAt = performance.now();
      this.#beat({ snapshot: true });
    }
    if (this.#flowing || this.#owed > 0) return;
    if (!this.#outage) this.#search.reset();
    this.#search.lost(undefined);
    const from = this.address;
    const link = await this.#tryToResume();
    if (link) {
      this.#noteOutage(undefined, from, this.#leaveAt);
      return this.#adopt(link);
    }
    // Most of the time goes to ticks, however long the attempts take.
    const now = performance.now();
    this.#leaveAt = now + Math.max(4 * (now - this.#leaveAt), this.#settings.heartbeatMs / 4);
    this.#startFlowing();
  }

  async #recover(cause: SinewError): Promise<void> {
    let backOff = this.#outage !== undefined;
    if (!this.#outage) this.#search.reset();
    this.#noteOutage(cause, this.address, this.#owed > 0 ? this.#owedSince : performance.now());
    this.#flowing = false;
    drop(this.#link);
    this.#search.lost(cause);
    for (; ; backOff = true) {
      if (backOff) await this.#search.backOff(this.#ending.signal);
      if (this.#end || this.#search.outOfTime) {
        throw this.#search.giveUp(this.#log.opening.scene, cause);
      }
      const link = await this.#tryToResume();
      if (link) return this.#adopt(link);
    }
  }

  /** A refusal that would end a start is outwaited here: one server may be full or set up wrongly. */
  async #tryToResume(): Promise<Link | undefined> {
    const standing = {
      opening: this.#log.numberBefore(this.#log.begin),
      answered: this.#log.numberBefore(this.#answered),
      sent: this.#log.numberBefore(this.#everWritten),
    };
    const link = await this.#search.round(
      this.#log.opening,
      (server) => server.resume(standing),
      (failure) => failure.status !== 'ABORTED' && !this.#end,
    );
    if (!(link instanceof SinewError)) return link;
    if (link.status === 'ABORTED') throw link;
    return undefined;
  }

  #adopt(link: Link): void {
    drop(this.#link);
    this.#link = link;
    this.#solved = this.#written = link.tookOver ? this.#answered : this.#log.begin;
    this.#owed = 0;
    this.#leaveAt = performance.now();
    if (this.#outage) {
      this.#outage.move.to = this.address;
      this.#outage.move.tookOver = link.tookOver;
      this.#outage.move.replayed += this.#answered - this.#solved;
    }
    this.#startFlowing();
  }

  #noteOutage(cause: SinewError | undefined, from: string, since: number): void {
    const move = { cause, from, to: from, tookOver: false, replayed: 0 };
    this.#outage ??= { move, since, answered: this.#answered };
  }

  #reportIfCaughtUp(): void {
    if (!this.#outage || this.#end) return;
    if (this.#solved < Math.min(this.#log.end, this.#outage.answered + 1)) return;
    const move = { ...this.#outage.move, pauseMs: performance.now() - this.#outage.since };
    this.#outage = undefined;
    this.#search.reset();
    queueMicrotask(() => this.#settings.onMove?.(move));
  }

  #stop(reason: Error): void {
    if (this.#end) return;
    this.#end = reason;
    this.#flowing = false;
    clearTimeout(this.#heartbeat);
    this.#ending.abort();
    this.#link.stream.cancel();
    this.#frames.end(reason);
    this.#room.end(reason);
  }

  #startFlowing(): void {
    if (this.#end) return;
    this.#flowing = true;
    this.#heartbeat.refresh();
    this.#flush();
  }

  #flush(): void {
    while (this.#flowing && this.#written < this.#log.end) {
      this.#write(this.#log.at(this.#written++).wire);
    }
    this.#everWritten = Math.max(this.#everWritten, this.#written);
  }

  #beat({ snapshot }: { snapshot: boolean }): void {
    this.#write(encode(TickSchema, { heartbeat: true, snapshot }));
  }

  #write(wire: Buffer): void {
    if (this.#owed++ === 0) this.#owedSince = performance.now();
    this.#link.stream.write(wire);
  }
}
