// Serves the page, and gives each of its WebSockets a character. It is all that a player can reach.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';

import { type WebSocket, WebSocketServer } from 'ws';

import type { Match } from './match.js';

const FILES = [
  { url: '/', path: 'page/index.html', type: 'text/html; charset=utf-8' },
  { url: '/page.js', path: 'dist/page.js', type: 'text/javascript' },
];
const MOST_MESSAGE_BYTES = 2048;
/** A page that has this much unread has gone. */
const MOST_UNSENT_BYTES = 1 << 20;

export interface Site {
  url: string;
  sockets: WebSocketServer;
  close(): void;
}

function seat(match: Match, socket: WebSocket): void {
  socket.on('error', () => socket.terminate());
  const player = match.join((bytes) =>
    socket.bufferedAmount < MOST_UNSENT_BYTES ? socket.send(bytes) : socket.terminate(),
  );
  if (!player) return socket.close(1013, 'The match is full.');
  socket.on('message', (bytes: Buffer) => player.receive(bytes));
  socket.on('close', () => match.leave(player));
}

/** `folder` is the example's own. It listens on loopback. */
export async function serve(match: Match, folder: string, port: number): Promise<Site> {
  const files = await Promise.all(
    FILES.map(async (file) => ({ ...file, bytes: await readFile(join(folder, file.path)) })),
  );
  const server = createServer((request, response) => {
    const file = files.find(({ url }) => url === request.url);
    if (file) response.setHeader('content-type', file.type).end(file.bytes);
    else response.writeHead(404).end();
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const sockets = new WebSocketServer({ server, maxPayload: MOST_MESSAGE_BYTES });
  sockets.on('connection', (socket) => seat(match, socket));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    sockets,
    close: () => {
      sockets.clients.forEach((socket) => socket.terminate());
      server.close().closeAllConnections();
    },
  };
}
