// Writes the modules that src/wasm declares, from the WebAssembly builds in wasm/.
//
// Bundlers do not agree on how a package names a file that it needs, but all of them follow an
// import. So each binary becomes a string in a module, gzipped first so that it costs little more on
// the wire than the file would. A build that is not there becomes an empty string.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';

const BUILDS = { engine: 'wasm/sinew', importer: 'wasm/sinew-import' };

mkdirSync('dist/wasm', { recursive: true });
for (const [name, path] of Object.entries(BUILDS)) {
  const isBuilt = existsSync(`${path}.wasm`);
  const binary = isBuilt ? gzipSync(readFileSync(`${path}.wasm`), { level: 9 }) : '';
  const glue = isBuilt ? readFileSync(`${path}.mjs`, 'utf8') : 'export default undefined;\n';
  writeFileSync(`dist/wasm/${name}_binary.js`, `export default '${binary.toString('base64')}';\n`);
  // The glue is handed its binary, so no bundler should look for the file.
  writeFileSync(`dist/wasm/${name}_glue.js`, glue.replaceAll('import.meta.url', 'undefined'));
}
