// Writes src/generated from proto/. Every build runs it, so the two cannot drift apart.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';

const PROTOS = '../../proto';
const OUT = 'src/generated';

// What is inside a snapshot is no part of the API.
const names = readdirSync(`${PROTOS}/sinew/v1`)
  .filter((file) => file.endsWith('.proto') && !file.startsWith('saved_'))
  .map((file) => `sinew/v1/${file.slice(0, -'.proto'.length)}`);

rmSync(OUT, { recursive: true, force: true });
mkdirSync(OUT);
try {
  execFileSync('protoc', [
    `--proto_path=${PROTOS}`,
    '--plugin=node_modules/.bin/protoc-gen-es',
    `--es_out=target=ts,import_extension=js:${OUT}`,
    ...names.map((name) => `${name}.proto`),
  ]);
} catch (error) {
  if (error.code === 'ENOENT')
    console.error('no protoc: install protobuf-compiler libprotobuf-dev');
  process.exit(1);
}
writeFileSync(`${OUT}/v1.ts`, names.map((name) => `export * from './${name}_pb.js';\n`).join(''));
