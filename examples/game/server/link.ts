// A bad network. A browser's WebSocket loses nothing, and on loopback it takes no time, so the server
// passes each message through one of these. A real game would send datagrams, as WebTransport does.

export interface LinkQuality {
  /** Each way. */
  delaySeconds: number;
  /** Up to this much more, at random, so that messages overtake each other. */
  jitterSeconds: number;
  /** The share that never arrives. */
  loss: number;
}

/** One direction. Times are the match's, in seconds. */
export class Link {
  readonly #quality: LinkQuality;
  readonly #random: () => number;
  #onTheWay: { due: number; bytes: Uint8Array }[] = [];

  constructor(quality: LinkQuality, random: () => number) {
    this.#quality = quality;
    this.#random = random;
  }

  get waiting(): number {
    return this.#onTheWay.length;
  }

  send(bytes: Uint8Array, now: number): void {
    const { delaySeconds, jitterSeconds, loss } = this.#quality;
    if (this.#random() < loss) return;
    this.#onTheWay.push({ due: now + delaySeconds + jitterSeconds * this.#random(), bytes });
  }

  /** These all arrive, in order. */
  sendReliably(bytes: Uint8Array, now: number): void {
    this.#onTheWay.push({ due: now + this.#quality.delaySeconds, bytes });
  }

  receive(now: number): Uint8Array[] {
    const arrived = this.#onTheWay.filter(({ due }) => due <= now);
    this.#onTheWay = this.#onTheWay.filter(({ due }) => due > now);
    return arrived.sort((a, b) => a.due - b.due).map(({ bytes }) => bytes);
  }
}
