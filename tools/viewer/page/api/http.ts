// The calls that `sinew view` answers. tools/viewer/page_server.cc is their other end.
import type { CheckRigResponse, Problem, Rig, Scenario, WatchResponse } from 'sinew/v1';
import { type ResultBlock, readBlocks } from './blocks';

export interface Menu {
  files: string[];
  demos: string[];
  server: string;
  scene: string;
  saveTo: string;
}

export interface OpenedFile {
  scenario: Scenario;
  /** The rigs that have a glTF model to wear. */
  models: string[];
  warnings: { problems?: Problem[] };
}

/** Where a rig came from, which is where `sinew view` finds its clips' keys. */
export interface RigLocation {
  file: string;
  rig: string;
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
  const headers = { 'Content-Type': 'application/json' };
  return send(
    url(name, query),
    body ? { method: 'POST', headers, body: JSON.stringify(body) } : {},
  );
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
export const saveRig = (rig: Rig, rigLocation: RigLocation): Promise<object> =>
  call('save', { ...rigLocation }, rig);
/** The text of the rig's file. */
export async function exportRig(rig: Rig, rigLocation: RigLocation): Promise<string> {
  const text = await (await request('export', { ...rigLocation }, rig)).text();
  parse(text);
  return text;
}
/** Applies the ticks to the player's scene, which `scenario.scene` first replaces if it is there. */
export const play = (player: string, file: string, scenario: Scenario): Promise<WatchResponse> =>
  call('play', { player, file }, scenario);

/** The sessions that `play` left out. */
export async function fetchCrowd(player: string): Promise<ResultBlock[]> {
  const response = await request('crowd', { player });
  if (response.headers.get('Content-Type') === 'application/json') parse(await response.text());
  return readBlocks(await response.arrayBuffer());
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
