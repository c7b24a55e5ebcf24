// A stream of ticks that fails over from one server to the next. A RemoteScene is a handle to one.
import { SinewError } from '../errors.js';
import { type Frame, TickSchema } from '../generated/v1.js';
import { type TickInit, encode } from '../messages.js';
import { AsyncQueue } from './async_queue.js';
import { MOST_SHARED_MESSAGE_BYTES, MOST_SHARED_SNAPSHOT_BYTES } from './connection.js';
import {
  hasEndedElsewhere,
  isFull,
  isStallOrCrash,
  isTransient,
  noFrameDue,
  notAFrame,
  orFailure,
} from './failures.js';
import type { SceneMove, SceneSettings } from './options.js';
import type { WriterStream } from './placement.js';
import type { ServerSearch } from './server_search.js';
import type { SizedFrame } from './stream_call.js';
import type { TickLog } from './tick_log.js';

/** A move that has not yet led to a new frame. */
interface Outage {
  move: Omit<SceneMove, 'pauseMs'>;
  since: number;
  answered: number;
}

/** A server reads only a few ticks ahead of the frames that it has sent. */
const MOST_SUSPECTS = 8;

function drop({ stream, transport }: WriterStream): void {
  stream.cancel();
  transport.discard();
}

/** Callers add ticks and take frames. Only `#run` replaces the writer and truncates the log. */
export class FailoverStream {
  readonly #log: TickLog;
  readonly #search: ServerSearch;
  readonly #settings: SceneSettings;
  readonly #frames = new AsyncQueue<Frame>();
  /** Where senders wait who are too far ahead. */
  readonly #room = new AsyncQueue<void>();
  readonly #ending = new AbortController();
  readonly #heartbeat: NodeJS.Timeout;
  readonly #running: Promise<void>;
  #writer: WriterStream;
  #outage: Outage | undefined;
  #end: Error | undefined;
  /** New ticks go to the writer. */
  #sending = false;
  /** They wait until the scene has left the connection that it shares. */
  #outgrown = false;

  // Each is the index in the log of the first tick that has not been:
  #asked = 0; // asked for by `receive`,
  #answered = 0; // answered on any writer,
  #solved = 0; // answered on this one,
  #written = 0; // written to this one.

  /**
   * The ticks before this index were in flight when that server stalled or died. They are sent
   * again one at a time, so that if another goes the same way, it is clear which is to blame.
   */
  #suspectsEnd = 0;
  #lostServer = 0n;

  /** Unanswered ticks and heartbeats on this writer, and since when. */
  #inFlight = 0;
  #inFlightSince = 0;
  /** When a draining server may be left, or when leaving it began. */
  #leaveAt = 0;

  constructor(log: TickLog, search: ServerSearch, writer: WriterStream, settings: SceneSettings) {
    this.#log = log;
    this.#search = search;
    this.#settings = settings;
    this.#writer = writer;
    this.#heartbeat = setTimeout(() => {
      if (this.#sending && this.#inFlight === 0) this.#sendHeartbeat({ snapshot: false });
    }, settings.heartbeatMs);
    this.#startSending();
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
    drop(this.#writer);
    if (earlier instanceof SinewError && earlier.status === 'ABORTED') return;
    const failure = await this.#search.delete(this.#log.opening.scene);
    // After an earlier error, this one would only hide it.
    if (failure && !earlier) throw failure;
  }

  /** Throws the reason for the scene's end. */
  async #run(): Promise<void> {
    while (!this.#end) {
      const answer = await orFailure(this.#writer.stream.next());
      if (this.#end) return;
      if (answer instanceof SinewError) {
        if (!isTransient(answer) && !isFull(answer)) throw answer;
        await this.#recover(answer);
      } else {
        const { draining } = answer.frame;
        this.#take(answer);
        if (draining) await this.#leave();
        if (this.#outgrown && this.#inFlight === 0) await this.#leaveSharedConnection();
      }
      this.#reportIfCaughtUp();
    }
  }

  #take({ frame, wireBytes }: SizedFrame): void {
    if (this.#inFlight === 0 || (!frame.heartbeat && this.#solved === this.#written))
      throw notAFrame();
    if (!frame.heartbeat) ++this.#solved;
    if (frame.number !== this.#log.numberBefore(this.#solved)) throw notAFrame();
    --this.#inFlight;
    this.#inFlightSince = performance.now();
    this.#heartbeat.refresh();
    const most = frame.snapshot.length ? MOST_SHARED_SNAPSHOT_BYTES : MOST_SHARED_MESSAGE_BYTES;
    if (wireBytes > most) this.#stopSharing();

    const isNew = this.#solved > this.#answered;
    const wanted = isNew && this.#log.at(this.#answered).callerWantsSnapshot;
    if (frame.snapshot.length > 0) this.#log.truncate(this.#solved, frame.snapshot);
    if (isNew) ++this.#answered;
    this.#flush();
    if (!isNew) return;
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
    if (this.#sending && performance.now() >= this.#leaveAt) {
      this.#sending = false;
      this.#leaveAt = performance.now();
      this.#sendHeartbeat({ snapshot: true });
    }
    if (this.#sending || this.#inFlight > 0) return;
    if (!this.#outage) this.#search.reset();
    this.#writer.transport.connection.retire();
    this.#search.lost(undefined);
    const from = this.address;
    const writer = await this.#tryToResume();
    if (writer) {
      this.#noteOutage(undefined, from, this.#leaveAt);
      return this.#adopt(writer);
    }
    // Most of the time goes to ticks, however long the attempts take.
    const now = performance.now();
    this.#leaveAt = now + Math.max(4 * (now - this.#leaveAt), this.#settings.heartbeatMs / 4);
    this.#startSending();
  }

  /** For a scene whose messages have turned out large. It holds ticks back if it has to move. */
  #stopSharing(): void {
    if (!this.#search.stopSharing() || this.#writer.transport.connection.tryToKeep()) return;
    this.#outgrown = true;
    this.#sendHeartbeat({ snapshot: false }); // Its frame wakes `#run`.
  }

  /** Takes the scene over on a connection of its own. Failing that, it stays. */
  async #leaveSharedConnection(): Promise<void> {
    const answered = this.#log.numberBefore(this.#answered);
    const writer = await this.#search.reconnect(this.#log.opening, answered);
    if (!(writer instanceof SinewError)) return this.#adopt(writer);
    this.#outgrown = false;
    this.#flush();
  }

  async #recover(cause: SinewError): Promise<void> {
    this.#noteSuspects(cause);
    let backOff = this.#outage !== undefined;
    if (!this.#outage) this.#search.reset();
    this.#noteOutage(
      cause,
      this.address,
      this.#inFlight > 0 ? this.#inFlightSince : performance.now(),
    );
    this.#sending = false;
    this.#writer.transport.connection.retire();
    drop(this.#writer);
    this.#search.lost(cause);
    for (; ; backOff = true) {
      if (backOff) await this.#search.backOff(this.#ending.signal);
      if (this.#end || this.#search.outOfTime) {
        throw this.#search.giveUp(this.#log.opening.scene, cause);
      }
      const writer = await this.#tryToResume();
      if (writer) return this.#adopt(writer);
    }
  }

  /** Throws if one tick has now cost two servers in a row. */
  #noteSuspects(cause: SinewError): void {
    const { server } = this.#writer;
    const unexplained = isStallOrCrash(cause);
    const inSuspect =
      this.#solved === this.#answered &&
      this.#answered < Math.min(this.#written, this.#suspectsEnd);
    if (unexplained && inSuspect && server !== this.#lostServer) {
      throw new SinewError(
        'FAILED_PRECONDITION',
        `poison-tick: two servers in a row stalled or died on tick ${this.#log.at(this.#answered).number}, ` +
          `so no other is sent it; if it is only slow, raise \`silenceMs\` (${cause.message})`,
      );
    }
    this.#suspectsEnd = unexplained ? Math.min(this.#written, this.#answered + MOST_SUSPECTS) : 0;
    this.#lostServer = server;
  }

  /** Unlike the first search, it goes on after a refusal: one server may be misconfigured. */
  async #tryToResume(): Promise<WriterStream | undefined> {
    const writer = await this.#search.round(
      this.#log.opening,
      this.#log.numberBefore(this.#answered),
      (failure) => !hasEndedElsewhere(failure) && !this.#end,
    );
    if (!(writer instanceof SinewError)) return writer;
    if (hasEndedElsewhere(writer)) throw writer;
    return undefined;
  }

  #adopt(writer: WriterStream): void {
    drop(this.#writer);
    this.#writer = writer;
    this.#solved = this.#written = writer.tookOver ? this.#answered : this.#log.begin;
    this.#inFlight = 0;
    this.#outgrown = false;
    this.#leaveAt = performance.now();
    if (this.#outage) {
      this.#outage.move.to = this.address;
      this.#outage.move.tookOver = writer.tookOver;
      this.#outage.move.replayed += this.#answered - this.#solved;
    }
    this.#startSending();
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
    this.#sending = false;
    clearTimeout(this.#heartbeat);
    this.#ending.abort();
    this.#writer.stream.cancel();
    this.#frames.end(reason);
    this.#room.end(reason);
  }

  #startSending(): void {
    if (this.#end) return;
    this.#sending = true;
    this.#heartbeat.refresh();
    this.#flush();
  }

  #flush(): void {
    while (this.#sending && this.#written < this.#log.end) {
      const oneAtATime = this.#answered < this.#suspectsEnd && this.#answered <= this.#written;
      if (oneAtATime && this.#solved < this.#written) return;
      const { wire } = this.#log.at(this.#written);
      if (wire.length > MOST_SHARED_MESSAGE_BYTES) this.#stopSharing();
      const { connection } = this.#writer.transport;
      if (this.#outgrown || connection.isBackedUp(this.#inFlight, wire.length)) return;
      ++this.#written;
      this.#write(wire);
    }
  }

  #sendHeartbeat({ snapshot }: { snapshot: boolean }): void {
    this.#write(encode(TickSchema, { heartbeat: true, snapshot }));
  }

  #write(wire: Uint8Array): void {
    if (this.#inFlight++ === 0) this.#inFlightSince = performance.now();
    this.#writer.stream.write(wire);
  }
}
