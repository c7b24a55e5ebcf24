// The calls that `sinew view` answers. tools/viewer/page_server.cc is their other end.
import type { CheckRigResponse, Ground, Problem, Rig, Scenario, WatchResponse } from 'sinew/v1';
import { type ResultBlock, readBlocks } from './blocks';

export type OutputKind = 'rig' | 'scenario';

export interface Menu {
  files: string[];
  demos: string[];
  server: string;
  scene: string;
  /** The files that saving writes. Without them, it downloads. */
  outputs: Record<OutputKind, string>;
}

export interface OpenedFile {
  scenario: Scenario;
  /** The rigs that have a glTF model to wear. */
  models: string[];
  warnings: { problems?: Problem[] };
  /** The file is a rig or a model, and its scenario only spawns that. */
  isRig: boolean;
  /** The same wherever `sinew view` was started. */
  path: string;
  /** Stands for what an output held when it was read. */
  fingerprint: string;
}

/** Where a rig came from, which is where `sinew view` finds its clips' keys. */
export interface RigLocation {
  file: string;
  rig: string;
}

/** What is saved: the scenario of `file`, or its rig `rig`. */
export interface Saved extends RigLocation {
  kind: OutputKind;
}

export type RigEdit =
  | { action: 'fix'; fix: number }
  | { action: 'build-chain' | 'suggest-hinges'; set: number; solver: number };

type Query = Record<string, string | number>;

export function url(call: string, query: Query = {}): string {
  const pairs = Object.entries(query).map(([key, value]) => [key, String(value)]);
  return `/api/${call}?${new URLSearchParams(pairs).toString()}`;
}

/** A refusal is an ordinary answer, `{"error": text}`, which this throws. */
function parse<T>(text: string): T {
  const answer = JSON.parse(text) as T & { error?: string };
  if (answer.error !== undefined) throw new Error(answer.error);
  return answer;
}

async function send(address: string, init: RequestInit): Promise<Response> {
  const response = await fetch(address, init).catch(() => {
    throw new Error('sinew view does not answer; start it again on the same port');
  });
  if (!response.ok) throw new Error(`sinew view answered with status ${response.status}`);
  return response;
}

function request(name: string, query: Query, body?: object): Promise<Response> {
  if (!body) return send(url(name, query), {});
  const isFile = body instanceof Blob;
  return send(url(name, query), {
    method: 'POST',
    headers: { 'Content-Type': isFile ? 'application/octet-stream' : 'application/json' },
    body: isFile ? body : JSON.stringify(body),
  });
}

export const call = async <T>(name: string, query: Query = {}, body?: object): Promise<T> =>
  parse<T>(await (await request(name, query, body)).text());

export const fetchMenu = (): Promise<Menu> => call('menu');
export const openFile = (file: string): Promise<OpenedFile> => call('open', { file });
export const fetchRevision = (file: string): Promise<{ revision: string }> =>
  call('revision', { file });
export const listScenes = (): Promise<{ scenes?: { id: string }[] }> => call('scenes');
export const checkRig = (rig: Rig, rigLocation: RigLocation): Promise<CheckRigResponse> =>
  call('check', { ...rigLocation }, rig);
export const editRig = (rig: Rig, rigLocation: RigLocation, edit: RigEdit): Promise<Rig> =>
  call('edit', { ...rigLocation, ...edit }, rig);
/** A rig with only the file's clips, made to fit the one at `rigLocation`. They have their keys. */
export const readClips = (file: File, rigLocation: RigLocation): Promise<Rig> =>
  call('clips', { ...rigLocation, name: file.name }, file);
export const readLevel = (file: File): Promise<Ground> => call('level', { name: file.name }, file);

/** Empty if the output does not exist. */
export const fetchFingerprint = async (kind: OutputKind): Promise<string> =>
  (await call<{ fingerprint: string }>('output', { kind })).fingerprint;
/** It fails unless the output's fingerprint is `over`, and returns the new one. */
export const saveOutput = async (saved: Saved, over: string, body: object): Promise<string> =>
  (await call<{ fingerprint: string }>('save', { ...saved, over }, body)).fingerprint;
/** What saving would write. */
export async function fetchJsonFile(saved: Saved, body: object): Promise<Blob> {
  const text = await (await request('export', { ...saved }, body)).text();
  parse(text);
  return new Blob([text], { type: 'application/json' });
}

async function binary(answer: Promise<Response>): Promise<Response> {
  const response = await answer;
  if (response.headers.get('Content-Type') === 'application/json') parse(await response.text());
  return response;
}

/** The scenario's motion as a GLB. */
export const fetchTake = async (file: string, scenario: Scenario): Promise<Blob> =>
  (await binary(request('take', { file }, scenario))).blob();
/** Applies the ticks to the player's scene, which `scenario.scene` first replaces if it is there. */
export const play = (player: string, file: string, scenario: Scenario): Promise<WatchResponse> =>
  call('play', { player, file }, scenario);

/** The sessions that `play` left out. */
export async function fetchCrowd(player: string): Promise<ResultBlock[]> {
  return readBlocks(await (await binary(request('crowd', { player }))).arrayBuffer());
}

/** Yields a live scene's updates until it ends, which it does by throwing. */
export async function* watch(scene: string, signal: AbortSignal): AsyncGenerator<WatchResponse> {
  const response = await send(url('watch', { scene }), { signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
    const lines = (rest + chunk.value).split('\n');
    rest = lines.pop() ?? '';
    for (const line of lines) if (line) yield parse<WatchResponse>(line);
  }
  throw new Error('sinew view has stopped');
}

export const messageOf = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);
