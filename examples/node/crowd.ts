// Walks a server-animated crowd as fast as it will go, checks every hand of every frame, and then
// reads the server's metrics. docs/node.md says how to run it.
import { readFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';

import { fromJsonString } from '@bufbuild/protobuf';
import { RemoteScene, v1 } from 'sinew-client';

import { Walkers, sceneFor } from './walkers.js';

const USAGE = `usage: crowd.js --rig FILE --server ADDR... [--metrics ADDR] [--characters N] [--ticks N]
The rig is from \`sinew import builtin:mannequin\`. It reads SINEW_TOKEN and SINEW_TLS_CA.`;

/** With ticks on their way, the server solves one while this program reads and makes others. */
const TICKS_IN_FLIGHT = 8;
/** 0.01% of the mannequin's arm, in metres. */
const TOLERANCE = 0.55e-4;
const METRICS = ['sinew_ticks_total', 'sinew_characters_solved_total', 'sinew_sessions'];

function withoutProblems(frame: v1.Frame): v1.Frame {
  const [problem] = frame.problems;
  if (problem) throw new Error(`${problem.code}: ${problem.path}: ${problem.message}`);
  return frame;
}

async function walk(scene: RemoteScene, characters: number, ticks: number): Promise<void> {
  const walkers = new Walkers(characters);
  withoutProblems(await scene.step(walkers.firstTick()));

  let worst = 0;
  const receive = async (): Promise<void> => {
    worst = Math.max(worst, walkers.worstError(withoutProblems(await scene.receive())));
  };
  const start = performance.now();
  for (let number = 2; number <= ticks + 1; ++number) {
    await scene.send(walkers.tick(number));
    if (scene.pending === TICKS_IN_FLIGHT) await receive();
  }
  while (scene.pending > 0) await receive();
  const rate = (1000 * ticks) / (performance.now() - start);

  console.log(`rate:        ${rate.toFixed(1)} ticks a second, of ${characters} walkers`);
  console.log(`reach error: ${(1000 * worst).toFixed(5)} mm at worst, over ${ticks} ticks`);
  if (!(worst <= TOLERANCE)) throw new Error('a hand missed its lantern');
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
  const { values: flags } = parseArgs({
    options: {
      rig: { type: 'string' },
      server: { type: 'string', multiple: true },
      metrics: { type: 'string' },
      characters: { type: 'string', default: '10000' },
      ticks: { type: 'string', default: '600' },
    },
  });
  if (!flags.rig || !flags.server) throw new Error(USAGE);
  const characters = countOf('--characters', flags.characters);
  const ticks = countOf('--ticks', flags.ticks);
  const mannequin = fromJsonString(v1.RigSchema, await readFile(flags.rig, 'utf8'));

  const { SINEW_TOKEN: token, SINEW_TLS_CA: ca } = process.env;
  const scene = await RemoteScene.open(flags.server, sceneFor(mannequin), {
    token,
    tls: ca ? { ca } : false,
    onMove: ({ to, pauseMs }) => console.log(`moved to ${to} in ${pauseMs.toFixed(0)} ms`),
  });
  try {
    await walk(scene, characters, ticks);
    if (flags.metrics) await printMetrics(flags.metrics);
  } finally {
    await scene.close();
  }
}

await main().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
