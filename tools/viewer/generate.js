// Writes generated/, the types of the API's messages as proto3 JSON, which the page and its tests
// import from 'sinew/v1'. They are declarations only, so they add nothing to the bundle.
// Usage: node generate.js [PROTOC]
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));
const PROTOS = '../../proto';
const names = readdirSync(`${PROTOS}/sinew/v1`)
  .filter((file) => file.endsWith('.proto') && !file.startsWith('saved_'))
  .map((file) => `sinew/v1/${file.slice(0, -'.proto'.length)}`);

mkdirSync('generated', { recursive: true });
execFileSync(process.argv[2] ?? 'protoc', [
  `--proto_path=${PROTOS}`,
  '--plugin=node_modules/.bin/protoc-gen-es',
  '--es_out=target=dts,json_types=true:generated',
  ...names.map((name) => `${name}.proto`),
]);

const lines = names.flatMap((name) => {
  const path = `generated/${name}_pb.d.ts`;
  // JSON spells these three as strings. No frame has one, and no rig that passes its check.
  const text = readFileSync(path, 'utf8').replaceAll(' | "NaN" | "Infinity" | "-Infinity"', '');
  writeFileSync(path, text);
  return [...text.matchAll(/^export declare type (\w+)Json =/gm)].map(
    ([, type]) => `export type { ${type}Json as ${type} } from './${name}_pb';\n`,
  );
});
writeFileSync('generated/v1.d.ts', lines.join(''));
