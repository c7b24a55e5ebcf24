import assert from 'node:assert/strict';

import { build } from 'esbuild';

import { test } from './harness.js';

async function bundle(contents) {
  const { metafile, warnings, outputFiles } = await build({
    stdin: { contents, resolveDir: process.cwd() },
    ...{ bundle: true, format: 'esm', minify: true, metafile: true, write: false },
  });
  assert.deepEqual(warnings, []);
  return {
    files: Object.keys(Object.values(metafile.outputs)[0].inputs),
    code: outputFiles[0].text,
  };
}

test("a browser's bundle has nothing of Node.js or gRPC", async () => {
  const { files, code } = await bundle(
    "export * from 'sinew-client'; export * from 'sinew-client/three';",
  );
  const packages = new Set(
    files.flatMap((file) => /node_modules\/((@.*?\/)?.*?)\//.exec(file)?.[1] ?? []),
  );
  assert.deepEqual([...packages].sort(), ['@bufbuild/protobuf', 'sinew-client', 'three']);
  assert.doesNotMatch(code, /["']node:|\bBuffer\.(from|alloc|concat)/);
});

test('a bundle has only the WebAssembly that it uses', async () => {
  const binariesOf = async (names) =>
    (await bundle(`export { ${names} } from 'sinew-client';`)).files.flatMap(
      (file) => /(\w+)_binary/.exec(file)?.[1] ?? [],
    );
  assert.deepEqual(await binariesOf('v1, readColumn, unpackRotations'), []);
  assert.deepEqual(await binariesOf('EmbeddedScene, Predictor'), ['engine']);
  assert.deepEqual(await binariesOf('importRig'), ['importer']);
});
