// The page. It talks only to the game server that it came from.
import { Raycaster, Vector3 } from 'three';

import { type Outcome, type Report, pack, unpackFromServer } from '../shared/messages.js';
import { CHARACTERS, TICK_HZ } from '../shared/rules.js';
import { Game } from './game.js';

/** A page that is hidden draws nothing, and so reads nothing. */
const MOST_UNREAD = 100;

const socket = new WebSocket(location.origin.replace(/^http/, 'ws'));
const unread: (Report | Outcome)[] = [];

function show(id: string, lines: string[]): void {
  (document.getElementById(id) as HTMLElement).textContent = lines.join('\n');
}

function showFigures(
  { id, clock, drawn, packetBytes, prediction, scores }: Game,
  now: number,
): void {
  if (!drawn) return;
  const behind = (clock.tickAt(now) - Number(drawn.tick) - drawn.fraction) / TICK_HZ;
  show('status', [
    `round trip   ${(1000 * clock.roundTripSeconds).toFixed(0)} ms`,
    `shots rewind ${(1000 * behind).toFixed(0)} ms`,
    `replication  ${(packetBytes / (CHARACTERS - 1)).toFixed(0)} bytes a character`,
    `prediction   ${prediction.counts.agreed} agreed, ${prediction.counts.repaired} repaired`,
  ]);
  const ranks = [...scores].sort((a, b) => b[1] - a[1]);
  show(
    'scores',
    ranks.map(
      ([who, score]) => (who === id ? 'you' : `#${who}`).padEnd(4) + String(score).padStart(4),
    ),
  );
}

function run(game: Game): void {
  Object.assign(globalThis, { game, THREE: { Raycaster, Vector3 } }); // For the console.
  game.arena.renderer.setAnimationLoop((milliseconds) => {
    if (socket.readyState !== WebSocket.OPEN) return;
    socket.send(pack(game.play(unread.splice(0), milliseconds / 1000)));
    showFigures(game, milliseconds / 1000);
  });
}

socket.binaryType = 'arraybuffer';
socket.onclose = ({ reason }) => show('status', [reason || 'The game server has gone.']);
socket.onmessage = ({ data }: MessageEvent<ArrayBuffer>) => {
  const message = unpackFromServer(new Uint8Array(data));
  if (message.kind === 'welcome') void Game.join(message).then(run);
  else if (unread.push(message) > MOST_UNREAD) unread.shift();
};
