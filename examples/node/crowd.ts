// Marches a server-animated crowd as fast as it will go, checks every hand of every frame, and then
// reads the server's metrics. examples/python/crowd.py sends the same ticks.
import { readFile, writeFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';

import { create, fromBinary, toBinary } from '@bufbuild/protobuf';
import { RemoteScene, v1 } from 'sinew-client';

import { Walkers, describeScene } from './walkers.js';

const USAGE = `usage: crowd.js RIG.pb --server ADDR... [--metrics ADDR] [--characters N] [--ticks N] [--save FILE.pb]
The rig is from \`sinew import builtin:mannequin -o RIG.pb\`. It reads SINEW_TOKEN and SINEW_TLS_CA.`;

/** With ticks on their way, the server solves one while this program reads and makes others. */
const TICKS_AHEAD = 8;
/** In metres. */
const TOLERANCE = 1e-4;
const METRICS = ['sinew_ticks_total', 'sinew_characters_solved_total', 'sinew_sessions'];

async function march(scene: RemoteScene, characters: number, ticks: number): Promise<void> {
  const walkers = new Walkers(characters);
  let worst = walkers.worstMiss(await scene.step(walkers.tick(1)));
  const receive = async (): Promise<void> => {
    worst = Math.max(worst, walkers.worstMiss(await scene.receive()));
  };
  const start = performance.now();
  for (let number = 2; number <= ticks + 1; ++number) {
    await scene.send(walkers.tick(number));
    if (scene.pending > TICKS_AHEAD) await receive();
  }
  while (scene.pending > 0) await receive();
  const rate = (1000 * ticks) / (performance.now() - start);

  console.log(`${characters} characters, ${ticks} ticks: ${rate.toFixed(1)} ticks a second`);
  console.log(
    `reach error: ${(1000 * worst).toFixed(5)} mm at worst (limit ${1000 * TOLERANCE} mm)`,
  );
  if (!(worst <= TOLERANCE)) throw new Error('a hand missed its lantern');
}

function scenarioOf(scene: v1.Scene, characters: number, count: number): Uint8Array {
  const walkers = new Walkers(characters);
  const ticks = Array.from({ length: count + 1 }, (_, i) => structuredClone(walkers.tick(i + 1)));
  return toBinary(v1.ScenarioSchema, create(v1.ScenarioSchema, { scene, ticks }));
}

async function readRig(path: string): Promise<v1.Rig> {
  const bytes = await readFile(path);
  try {
    return fromBinary(v1.RigSchema, bytes);
  } catch {
    throw new Error(`${path} is no binary rig; \`sinew import -o FILE.pb\` writes one`);
  }
}

async function printMetrics(address: string): Promise<void> {
  const page = await fetch(`http://${address}/metrics`).catch(() => undefined);
  if (!page?.ok) throw new Error(`--metrics: no metrics at ${address}; give sinewd's --metrics`);
  console.log('metrics:');
  for (const line of (await page.text()).split('\n')) {
    if (METRICS.some((name) => line.startsWith(`${name} `))) console.log(`  ${line}`);
  }
}

function countOf(flag: string, text: string): number {
  if (/^[1-9]\d{0,5}$/.test(text)) return Number(text);
  throw new Error(`${flag}: give a whole number from 1 to 999999`);
}

async function main(): Promise<void> {
  const { values: flags, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      server: { type: 'string', multiple: true },
      metrics: { type: 'string' },
      characters: { type: 'string', default: '10000' },
      ticks: { type: 'string', default: '600' },
      save: { type: 'string' },
    },
  });
  const [rig, stray] = positionals;
  if (!rig || stray || !flags.server) throw new Error(USAGE);
  const characters = countOf('--characters', flags.characters);
  const ticks = countOf('--ticks', flags.ticks);
  const description = describeScene(await readRig(rig));
  if (flags.save) await writeFile(flags.save, scenarioOf(description, characters, ticks));

  const { SINEW_TOKEN: token, SINEW_TLS_CA: ca } = process.env;
  const scene = await RemoteScene.open(flags.server, description, {
    client: { token, tls: ca ? { ca } : false },
    onMove: ({ to, pauseMs }) => console.log(`moved to ${to} in ${pauseMs.toFixed(0)} ms`),
  });
  try {
    await march(scene, characters, ticks);
    if (flags.metrics) await printMetrics(flags.metrics);
  } finally {
    await scene.close();
  }
}

await main().catch((error: Error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
});
