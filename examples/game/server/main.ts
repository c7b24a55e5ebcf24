// The game server. It alone calls Sinew, and it alone has the token, from SINEW_TOKEN.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

import { WebClient } from 'sinew-client';

import { TICK_HZ } from '../shared/rules.js';
import { Match } from './match.js';
import { serve } from './site.js';

/** After a longer wait, as for a restart of Sinew, the match goes on and does not hurry. */
const MOST_CATCHING_UP_MS = 250;

async function main(): Promise<void> {
  const { values: flags } = parseArgs({
    options: {
      sinew: { type: 'string', default: 'http://127.0.0.1:8080' },
      port: { type: 'string', default: '8000' },
      'delay-ms': { type: 'string', default: '100' },
      'jitter-ms': { type: 'string', default: '20' },
      'loss-percent': { type: 'string', default: '5' },
    },
  });
  const numberIn = (flag: keyof typeof flags, most: number): number => {
    const number = Number(flags[flag]);
    if (number >= 0 && number <= most) return number;
    throw new Error(`--${flag}: give a number from 0 to ${most}`);
  };
  const port = numberIn('port', 65_535);
  const link = {
    delaySeconds: numberIn('delay-ms', 200) / 1000,
    jitterSeconds: numberIn('jitter-ms', 100) / 1000,
    loss: numberIn('loss-percent', 50) / 100,
  };

  const token = process.env.SINEW_TOKEN;
  // At the start, a server that is not there is a mistake, and no drain to wait out.
  await new WebClient(flags.sinew, { token, giveUpMs: 1 }).getServerInfo();
  const match = await Match.start({
    sinew: new WebClient(flags.sinew, { token }),
    link,
    random: Math.random,
  });
  const site = await serve(match, fileURLToPath(new URL('..', import.meta.url)), port);
  console.log(`play at ${site.url}`);

  let isPlaying = true;
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => (isPlaying = false));
  for (let due = performance.now(); isPlaying; due += 1000 / TICK_HZ) {
    due = Math.max(due, performance.now() - MOST_CATCHING_UP_MS);
    await sleep(Math.max(due - performance.now(), 0));
    await match.step();
  }
  site.close();
  await match.close();
}

main().catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
