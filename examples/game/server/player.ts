// One page, as the server sees it: what it has asked for, and what it is told.
import type { ReplicationEncoder } from 'sinew-client';

import {
  MOST_SHOTS,
  type Report,
  type ServerMessage,
  type Shot,
  pack,
  unpackCommands,
} from '../shared/messages.js';
import { type Body, type Input, TICKS_PER_SHOT, TICK_HZ, sightOf } from '../shared/rules.js';
import { Link, type LinkQuality } from './link.js';

/** A shot from farther than this from where the server has the shooter is moved there. */
const ORIGIN_SLACK = 1.5;
const MOST_WAITING = 256;

export class Player {
  wantsState = false;
  readonly #encoder: ReplicationEncoder;
  readonly #write: (bytes: Uint8Array) => void;
  readonly #up: Link;
  readonly #down: Link;
  readonly #inputs = new Map<bigint, Input>();
  readonly #shots: Shot[] = [];
  #now = 0;
  #echo = 0;
  #lastShot = 0;
  #loadedAt = 0n;

  constructor(
    encoder: ReplicationEncoder,
    write: (bytes: Uint8Array) => void,
    quality: LinkQuality,
    random: () => number,
  ) {
    this.#encoder = encoder;
    this.#write = write;
    this.#up = new Link(quality, random);
    this.#down = new Link(quality, random);
  }

  /** Takes a message from the page's socket. */
  receive(bytes: Uint8Array): void {
    if (this.#up.waiting < MOST_WAITING) this.#up.send(bytes, this.#now);
  }

  /** Reads what has arrived by `tick`. Without an input for that tick, it gives none. */
  commandsFor(tick: bigint, body: Body): { input?: Input; shot?: Shot } {
    this.#now = Number(tick) / TICK_HZ;
    for (const bytes of this.#up.receive(this.#now)) this.#read(bytes, tick);
    const input = this.#inputs.get(tick);
    this.#inputs.delete(tick);

    // A shot waits for the shooter to get to where it was fired from.
    const [shot] = this.#shots;
    if (!shot || tick < shot.firedAt || tick < this.#loadedAt) return { input };
    this.#shots.shift();
    this.#loadedAt = tick + BigInt(TICKS_PER_SHOT);
    const [from, own] = [shot.origin, sightOf(body)];
    const isNear = Math.hypot(from.x - own.x, from.y - own.y, from.z - own.z) < ORIGIN_SLACK;
    return { input, shot: isNear ? shot : { ...shot, origin: own } };
  }

  tell(message: ServerMessage): void {
    this.#down.sendReliably(pack(message), this.#now);
  }

  report(own: Pick<Report, 'tick' | 'body' | 'checksum' | 'state'>): void {
    this.#encoder.place(sightOf(own.body));
    const packet = this.#encoder.encode();
    this.#down.send(
      pack({ kind: 'report', ...own, packet, echo: this.#echo, lastShot: this.#lastShot }),
      this.#now,
    );
  }

  /** Writes to the socket what has crossed the link. */
  flush(): void {
    this.#down.receive(this.#now).forEach((bytes) => this.#write(bytes));
  }

  close(): void {
    this.#encoder.close();
  }

  #read(bytes: Uint8Array, now: bigint): void {
    const commands = unpackCommands(bytes);
    if (!commands) return;
    this.#encoder.acknowledge(commands.acknowledgement);
    commands.inputs.reverse().forEach((input, age) => {
      const tick = commands.tick - BigInt(age);
      if (tick >= now && tick < now + BigInt(TICK_HZ)) this.#inputs.set(tick, input);
    });
    for (const shot of commands.shots) {
      if (shot.number <= this.#lastShot || this.#shots.length === MOST_SHOTS) continue;
      this.#lastShot = shot.number;
      this.#shots.push(shot);
    }
    if (commands.sentAt < this.#echo) return;
    this.#echo = commands.sentAt;
    // An input that has come too late for its tick is still the best guess at this one.
    const [newest] = commands.inputs;
    if (newest && commands.tick < now) this.#inputs.set(now, newest);
    this.wantsState = commands.wantsState === true;
  }
}
