// examples/game, with a real sinewd behind it and its page in Chromium. The test moves both clocks,
// in step, so a slow machine plays the same match. Pictures go to build/browser.
import assert from 'node:assert/strict';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { buildSync } from 'esbuild';
import { WebClient } from 'sinew-client';
import { WebSocket } from 'ws';

import { execute, inRepository, newFolder, startServer, until } from './harness.js';
import { withPage } from './site.js';

const TOKEN = 'secret-of-the-game-server';
const LINK = { delaySeconds: 0.1, jitterSeconds: 0.02, loss: 0.05 };
const SHOTS = 400;
/** Not a whole number of ticks, so that frames fall between them. */
const FRAME_SECONDS = 1 / 43;

const folder = newFolder();
cpSync(inRepository('examples/game'), folder, {
  recursive: true,
  filter: (path) => !/node_modules$/.test(path),
});

function seeded(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

let parts;
async function startGame(t, ...flags) {
  parts ??= (async () => {
    await execute('npm', ['--prefix', folder, 'run', 'build']);
    const contents =
      "export * from './server/match.js'; export * from './server/site.js'; export * from './shared/messages.js';";
    const outfile = join(folder, 'dist/parts.js');
    buildSync({
      stdin: { contents, resolveDir: folder },
      bundle: true,
      format: 'esm',
      platform: 'node',
      packages: 'external',
      tsconfigRaw: {},
      outfile,
    });
    return import(outfile);
  })();
  const { Match, serve } = await parts;
  const tokens = join(newFolder(), 'tokens');
  writeFileSync(tokens, `${TOKEN} game read-write`);
  const server = await startServer(t, '--web', '127.0.0.1:0', '--tokens', tokens, ...flags);
  const sinew = new WebClient(`http://${server.web}`, { token: TOKEN });
  const match = await Match.start({ sinew, link: LINK, random: seeded(1) });
  const site = await serve(match, folder, 0);
  t.after(() => site.close());
  return { server, sinew, match, site };
}

/** Runs in the page, before its own script. It counts the messages, and holds the frames. */
function takeOver() {
  const counts = (globalThis.counts = { sent: 0, received: 0 });
  let onMessage;
  globalThis.WebSocket = class extends globalThis.WebSocket {
    constructor(url) {
      super(url);
      this.addEventListener('message', () => (++counts.received, onMessage?.()));
    }
    send(bytes) {
      ++counts.sent;
      super.send(bytes);
    }
  };
  const due = [];
  globalThis.requestAnimationFrame = (callback) => due.push(callback);
  let render;
  globalThis.nextFrame = async (seconds, messages, isDrawn) => {
    while (counts.received < messages) await new Promise((resume) => (onMessage = resume));
    // With no GPU, pixels would take nearly all of the test's time.
    const { renderer } = globalThis.game.arena;
    render ??= renderer.render;
    renderer.render = isDrawn ? render : (world) => world.updateMatrixWorld();
    globalThis.document.body.hidden = !isDrawn;
    for (const callback of due.splice(0)) callback(1000 * seconds);
    return counts.sent;
  };
}

/** Runs in the page. Shoots at the middle of a head that is in plain view, taking the foes in turn. */
function shootAtAHead(turn) {
  const { game, THREE } = globalThis;
  if (!game.drawn) return undefined;
  const sight = new THREE.Vector3().copy(game.drawn.sight);
  const foes = [...game.arena.figures.values()].filter(({ session }) => session !== game.id);
  const foe = foes[turn % foes.length];
  const head = foe.parts.find(({ name }) => name === 'head');
  const middle = head.getWorldPosition(new THREE.Vector3());
  const aim = middle.clone().sub(sight).normalize();
  const [first] = new THREE.Raycaster(sight, aim).intersectObjects(
    foes.flatMap(({ parts }) => parts),
  );
  if (first?.object !== head) return undefined;
  Object.assign(game.controls, { yaw: Math.atan2(aim.x, aim.z), pitch: Math.asin(aim.y) });
  const shot = game.shoot();
  return shot && { ...shot, victim: foe.session };
}

/** Plays the match and the page in step. It keeps what the server sends. */
async function lockstep({ match, site }, page) {
  const { unpackFromServer } = await parts;
  await until(() => site.sockets.clients.size === 1);
  const [socket] = site.sockets.clients;
  const sent = [];
  const send = socket.send.bind(socket);
  socket.send = (bytes) => (sent.push(bytes), send(bytes));
  let received = 0;
  let onMessage;
  socket.on('message', () => (++received, onMessage?.()));
  while (sent.length === 0) await match.step();
  await page.waitForFunction(() => globalThis.game, undefined, { polling: 50 });

  let [seconds, ticks] = [0, 0];
  const frame = async ({ pause = FRAME_SECONDS, isDrawn = false } = {}) => {
    for (seconds += pause; ticks < 60 * seconds; ++ticks) await match.step();
    const due = await page.evaluate(
      (args) => globalThis.nextFrame(...args),
      [seconds + 5, sent.length, isDrawn],
    );
    while (received < due) await new Promise((resume) => (onMessage = resume));
  };
  const play = async (time) => {
    for (const end = seconds + time; seconds < end;) await frame();
  };
  return { frame, play, sent, messages: () => sent.map(unpackFromServer) };
}

const countsOf = (page) => page.evaluate(() => globalThis.game.prediction.counts);

test('in the example game, shots at the middle of a head as it is drawn hit that head', async (t) => {
  const game = await startGame(t);
  const [{ id: scene }] = await game.sinew.listScenes();
  await withPage(game.site.url, takeOver, async (page) => {
    const { frame, play, sent, messages } = await lockstep(game, page);
    await play(1.5);
    const [{ id }] = messages();
    const shots = [];
    let hitsWithNoRewind = 0;
    const random = seeded(2);
    for (let turn = 0; shots.length < SHOTS; ++turn) {
      assert(turn < 10 * SHOTS, 'hardly any head is in view');
      if (turn % 3 === 0)
        await page.keyboard[random() < 0.5 ? 'down' : 'up'](
          `Key${'WASD'[Math.floor(4 * random())]}`,
        );
      await play(1 / 6);
      const shot = await page.evaluate(shootAtAHead, turn);
      if (!shot) continue;
      shots.push(shot);
      const { origin, direction } = shot;
      const { rays } = await game.sinew.raycast({
        id: scene,
        rays: [{ origin, direction, ignore: [id] }],
      });
      if (rays[0].session === shot.victim && rays[0].hitbox === 'head') ++hitsWithNoRewind;
      if (shots.length % 100 !== 0) continue;
      await frame({ isDrawn: true });
      await page.screenshot({ path: inRepository(`build/browser/game_${shots.length / 100}.png`) });
    }
    await play(2);

    const outcomes = messages().filter(({ shooter }) => shooter === id);
    const hits = shots.filter(({ number, victim }) =>
      outcomes.some(
        (each) => each.shot === number && each.victim === victim && each.hitbox === 'head',
      ),
    );
    const packets = messages().flatMap(({ packet }) => packet?.length ?? []);
    const bytesEach = packets.reduce((sum, size) => sum + size) / packets.length / 9;
    const { agreed, repaired } = await countsOf(page);
    t.diagnostic(
      JSON.stringify({
        shots: SHOTS,
        hits: hits.length,
        hitsWithNoRewind,
        agreed,
        repaired,
        bytesEach,
      }),
    );
    assert.equal(outcomes.length, SHOTS, 'each shot is judged once');
    assert(hits.length >= 0.99 * SHOTS);
    assert(hitsWithNoRewind < SHOTS / 2);
    assert(agreed > 20 * repaired && agreed > SHOTS);
    assert.equal(await page.evaluate(() => globalThis.game.arena.figures.size), 10);

    const files = await Promise.all(
      ['', '/page.js'].map(async (path) => (await fetch(game.site.url + path)).text()),
    );
    for (const secret of [TOKEN, game.server.web]) {
      assert(![...files, Buffer.concat(sent)].some((text) => text.includes(secret)));
    }
  });
});

test("the game's prediction agrees again after the page stalls, and after it sleeps", async (t) => {
  const game = await startGame(t);
  await withPage(game.site.url, takeOver, async (page) => {
    const { frame, play } = await lockstep(game, page);
    await play(1.5);
    for (const [key, pause] of [
      ['KeyW', 0.5],
      ['KeyA', 8],
    ]) {
      const before = await countsOf(page);
      await page.keyboard.down(key);
      await frame({ pause });
      await play(2);
      const settled = await countsOf(page);
      assert(pause > 1 || settled.repaired > before.repaired);
      await play(1);
      const after = await countsOf(page);
      assert.equal(after.repaired, settled.repaired);
      assert(after.agreed > settled.agreed + 12);
    }
  });
});

test("the game judges a running player's shots at three frames a second", async (t) => {
  const game = await startGame(t);
  await withPage(game.site.url, takeOver, async (page) => {
    const { frame, play, messages } = await lockstep(game, page);
    await play(1.5);
    await page.keyboard.down('KeyW');
    for (let i = 0; i < 8; ++i) {
      await frame({ pause: 1 / 3 });
      assert(await page.evaluate(() => globalThis.game.shoot()));
    }
    await play(2);
    const [{ id }] = messages();
    assert.equal(messages().filter(({ shooter }) => shooter === id).length, 8);
  });
});

test('the game server outlasts whatever a player sends, and seats no more than ten', async (t) => {
  const { match, site } = await startGame(t);
  const { pack } = await parts;
  const sockets = Array.from({ length: 11 }, () => new WebSocket(site.url.replace('http', 'ws')));
  await until(
    () =>
      sockets.filter(({ readyState }) => readyState === WebSocket.OPEN).length === 10 &&
      sockets.some(({ readyState }) => readyState === WebSocket.CLOSED),
  );
  const socket = sockets.find(({ readyState }) => readyState === WebSocket.OPEN);
  const [zero, random] = [{ x: 0, y: 0, z: 0 }, seeded(3)];
  for (let tick = 2n; tick < 600n; ++tick) {
    const shot = {
      number: Number(tick),
      firedAt: tick,
      origin: { x: 0, y: 2, z: 6.3 },
      direction: zero,
      tick: 2n ** 63n,
      fraction: 7,
    };
    const inputs = [{ run: [0, 0], aim: [0, 1e8, 0] }];
    const bytes = pack({
      sentAt: 1,
      tick: tick + 12n,
      inputs,
      shots: [shot],
      acknowledgement: new Uint8Array(9),
      wantsState: true,
    });
    if (tick > 30n) bytes[Math.floor(random() * bytes.length)] = 256 * random();
    await new Promise((resume) => socket.send(bytes, resume));
    await match.step();
  }
  assert.equal(socket.readyState, WebSocket.OPEN);
});
