// The Node client's player. match.py describes its commands.
import { createInterface } from 'node:readline';

import { fromBinary, toBinary } from '@bufbuild/protobuf';
import { RemoteScene, SinewError, v1 } from 'sinew-client';

const matches = {};

const read = (schema, hex) => fromBinary(schema, Buffer.from(hex, 'hex'));
const describe = ({ from, to, tookOver, replayed, cause }) =>
  [from, to, Number(tookOver), replayed, cause?.status ?? 'OK', cause?.code, cause?.limit].join();

const commands = {
  async open(match, addresses, description, ...numbers) {
    const [heartbeatMs, silenceMs, giveUpMs, snapshotTicks, snapshotBytes] = numbers.map(Number);
    const options = { heartbeatMs, silenceMs, giveUpMs, snapshotTicks, snapshotBytes };
    match.moves = [];
    options.onMove = (move) => match.moves.push(move);
    const opened = read(v1.SceneSchema, description);
    match.scene = await RemoteScene.open(addresses.split(','), opened, options);
  },
  send: ({ scene }, tick) => scene.send(read(v1.TickSchema, tick)),
  receive: async ({ scene }) =>
    Buffer.from(toBinary(v1.FrameSchema, await scene.receive())).toString('hex'),
  where: ({ scene, moves }) => [scene.address, ...moves.map(describe)].join(' '),
  close: ({ scene }) => scene.close(),
};

for await (const line of createInterface(process.stdin)) {
  const [name, command, ...words] = line.split(' ');
  try {
    console.log('OK', (await commands[command]((matches[name] ??= {}), ...words)) ?? '');
  } catch (error) {
    if (!(error instanceof SinewError)) throw error;
    console.log(error.status, error.code, error.limit, ...error.message.split('\n'));
  }
}
