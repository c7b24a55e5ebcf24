// Calls by fetch, in the Connect protocol.
import type { DescMessage, MessageInitShape, MessageShape } from '@bufbuild/protobuf';

import { SinewError, invalid, textOf } from '../errors.js';
import { type TickInit, decode, encode } from '../messages.js';
import { checkNames, checkToken, withDefaults } from '../options.js';
import { type CallTransport, type Method, headersFor, pathOf } from '../service_client.js';
import { errorIn, inEnvelope, isOutage, messagesIn } from './connect.js';

export interface WebClientOptions {
  /** A bearer token. It covers a whole tenant, so never give it to a player's page. */
  token?: string;
  /** Lets the token go beyond loopback without TLS. */
  plaintextToken?: boolean;
  /** For each attempt at a call. Default 5 min. */
  callTimeoutMs?: number;
  /** No attempt starts later than this after the first one failed. Default 60 s. */
  giveUpMs?: number;
}

const DEFAULTS = { callTimeoutMs: 300_000, giveUpMs: 60_000 };
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;

/** By these a server says that it has left the call undone. */
const REFUSALS = ['draining', 'stopping', 'moving', 'store-failed'];

function appliesOnce(method: string, request: unknown): boolean {
  if (method !== 'Step') return !['CreateScene', 'Restore', 'DeleteScene'].includes(method);
  const { number, heartbeat } = request as TickInit;
  return Boolean(number || heartbeat);
}

function parseUrl(text: string): URL {
  const url = /^https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (url && !url.username && !url.password) return url;
  throw invalid('bad-address: give http://HOST:PORT or https://HOST:PORT, with no user in it');
}

export class WebTransport implements CallTransport {
  readonly #base: string;
  readonly #settings: WebClientOptions & typeof DEFAULTS;

  constructor(address: string, options: WebClientOptions) {
    checkNames('client', options, ['token', 'plaintextToken', ...Object.keys(DEFAULTS)]);
    const url = parseUrl(address);
    const local = /^(localhost|\[::1\]|127(\.\d+){3})$/.test(url.hostname);
    checkToken(options, address, local || url.protocol === 'https:', 'use https');
    this.#base = url.origin + url.pathname.replace(/\/$/, '');
    this.#settings = withDefaults(DEFAULTS, options);
  }

  async call<Request extends DescMessage, Response extends DescMessage>(
    method: Method<Request, Response>,
    request: MessageInitShape<Request>,
    scene?: string,
  ): Promise<MessageShape<Response>> {
    const body = encode(method.input, request);
    const repeatable = appliesOnce(method.name, request);
    let giveUpAt: number | undefined;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      const answer = await this.#attempt(method, body, scene);
      if (!(answer instanceof SinewError)) return decode(method.output, answer);
      giveUpAt ??= performance.now() + this.#settings.giveUpMs;
      const mayRetry = repeatable ? isOutage(answer) : REFUSALS.includes(answer.code);
      if (!mayRetry || performance.now() + pauseMs > giveUpAt) throw answer;
      // At random, so that a server's scenes do not all come back at once.
      await new Promise((resume) => setTimeout(resume, (pauseMs * (1 + Math.random())) / 2));
    }
  }

  async *follow<Request extends DescMessage, Response extends DescMessage>(
    method: Method<Request, Response>,
    request: MessageInitShape<Request>,
    scene?: string,
    signal?: AbortSignal,
  ): AsyncGenerator<MessageShape<Response>, void> {
    if (signal?.aborted) return;
    const body = inEnvelope(encode(method.input, request));
    const call = new AbortController();
    const cancel = (): void => call.abort();
    signal?.addEventListener('abort', cancel);
    try {
      const answers = await this.#post(
        method,
        'application/connect+proto',
        body,
        scene,
        call.signal,
      );
      for await (const message of messagesIn(answers.body as ReadableStream<Uint8Array>)) {
        yield decode(method.output, message);
      }
    } catch (error) {
      if (!signal?.aborted) throw this.#asFailure(error);
    } finally {
      signal?.removeEventListener('abort', cancel);
      cancel();
    }
  }

  async #attempt(
    method: { name: string },
    body: Uint8Array,
    scene?: string,
  ): Promise<Uint8Array | SinewError> {
    const { callTimeoutMs } = this.#settings;
    const call = new AbortController();
    const timer = setTimeout(() => call.abort(), callTimeoutMs);
    try {
      const answer = await this.#post(method, 'application/proto', body, scene, call.signal);
      return new Uint8Array(await answer.arrayBuffer());
    } catch (error) {
      if (!call.signal.aborted) return this.#asFailure(error);
      return new SinewError('DEADLINE_EXCEEDED', `timeout: no answer came in ${callTimeoutMs} ms`);
    } finally {
      clearTimeout(timer);
    }
  }

  async #post(
    method: { name: string },
    type: string,
    body: Uint8Array,
    scene: string | undefined,
    signal: AbortSignal,
  ): Promise<globalThis.Response> {
    const response = await fetch(this.#base + pathOf(method), {
      method: 'POST',
      headers: {
        'content-type': type,
        'connect-protocol-version': '1',
        ...headersFor(this.#settings.token, scene),
      },
      body: body as Uint8Array<ArrayBuffer>,
      redirect: 'manual',
      signal,
    });
    if (response.status === 200 && response.headers.get('content-type') === type) return response;
    throw await errorIn(response);
  }

  /** A browser does not tell a page why a fetch failed. */
  #asFailure(error: unknown): SinewError {
    if (error instanceof SinewError) return error;
    return new SinewError(
      'UNAVAILABLE',
      `unreachable: no answer from ${this.#base}; is sinewd running with --web, and is the origin ` +
        `of any page in --web-origins? (${textOf((error as Error).cause ?? error)})`,
    );
  }
}
