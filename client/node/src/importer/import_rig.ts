// `sinew import`, as WebAssembly.
import { type JsonObject, fromJson } from '@bufbuild/protobuf';

import type { Source } from '../download.js';
import { SinewError, invalid, textOf } from '../errors.js';
import {
  CheckRigResponseSchema,
  type Problem,
  Problem_Severity,
  type Rig,
  RigSchema,
  ScenarioSchema,
  SceneSchema,
} from '../generated/v1.js';
import { decode, encode } from '../messages.js';
import { checkNames } from '../options.js';
import { compileEmbedded, instantiate } from '../wasm/instantiate.js';
import { filesOf } from './model_files.js';

/** ports/importer/import.cc says which files `_sinew_import` reads and writes. */
export interface Exports {
  FS: {
    chdir(path: string): void;
    mkdirTree(path: string): void;
    readFile(path: string): Uint8Array;
    writeFile(path: string, bytes: Uint8Array): void;
  };
  _sinew_import(): void;
}

export interface ImportOptions {
  /** Multiplies every length: 0.01 turns centimetres into metres. Default 1. */
  scale?: number;
  /** The clips to bring in, by name. Default: all. */
  clips?: readonly string[];
  /** Further models, or `'builtin:mannequin'`, whose clips are added, and retargeted if need be. */
  clipFiles?: readonly Source[];
  /** Takes the travel out of each clip. */
  inPlace?: boolean;
  /** Turns the model to face +Z, with +Y up. */
  faceZ?: boolean;
  /** A rig as JSON, such as its `sets` and `animator`. It is merged over the import by names. */
  rig?: JsonObject;
  /** Hears of what was changed or left out. Default: `console.warn`. */
  onWarning?: (warning: Problem) => void;
}

const OPTIONS = ['scale', 'clips', 'clipFiles', 'inPlace', 'faceZ', 'rig', 'onWarning'];
const FOLDER = '/model';

const lineOf = ({ code, path, message }: Problem): string => `${code}: ${path}: ${message}`;

/** Each import has an instance of its own, whose memory goes with it. */
async function startImporter(): Promise<Exports> {
  const [glue, binary] = await Promise.all([
    import('../wasm/importer_glue.js'),
    import('../wasm/importer_binary.js'),
  ]);
  return instantiate(glue.default, await compileEmbedded(binary.default));
}

/** Copies a model into the importer's `folder`, and returns its path there. */
async function place(importer: Promise<Exports>, source: Source, folder: string): Promise<string> {
  if (typeof source === 'string' && source.startsWith('builtin:')) return source;
  const files = await filesOf(source);
  const { FS } = await importer;
  for (const { path, bytes } of files) {
    const whole = `${FOLDER}/${folder}${path}`;
    FS.mkdirTree(whole.slice(0, whole.lastIndexOf('/')));
    FS.writeFile(whole, bytes);
  }
  return folder + files[0].path;
}

function overlayOf(json: JsonObject): Rig {
  try {
    return fromJson(RigSchema, json);
  } catch (error) {
    throw invalid(`malformed: rig: ${textOf(error)}`);
  }
}

/** The rig of a glTF, VRM or BVH model, of a rig file, or of `'builtin:mannequin'`. */
export async function importRig(model: Source, options: ImportOptions = {}): Promise<Rig> {
  checkNames('import', options, OPTIONS);
  const { scale, clips, clipFiles = [], inPlace, faceZ, rig = {} } = options;
  const { onWarning = (warning) => console.warn(lineOf(warning)) } = options;
  const scene = { rigs: { rig: overlayOf(rig) } };

  const starting = startImporter();
  const [importer, path, ...clipPaths] = await Promise.all([
    starting,
    place(starting, model, ''),
    ...clipFiles.map((file, i) => place(starting, file, `clipFiles[${i}]/`)),
  ]);
  const chosen = { clips: clips && [...clips], noClips: clips?.length === 0 };
  const imports = [{ rig: 'rig', path, clipPaths, scale, inPlace, faceZ, ...chosen }];
  const { FS } = importer;
  FS.writeFile('/request.pb', encode(ScenarioSchema, { scene, imports }));
  FS.mkdirTree(FOLDER);
  FS.chdir(FOLDER);
  try {
    importer._sinew_import();
  } catch (error) {
    // The importers throw only when an allocation fails.
    throw new SinewError(
      'RESOURCE_EXHAUSTED',
      `out-of-memory: ${path}: the import stopped (${textOf(error)}); choose fewer clips, or use sinew import`,
    );
  }

  const { ok, problems } = decode(CheckRigResponseSchema, FS.readFile('/problems.pb'));
  for (const problem of problems)
    problem.path = problem.path.replace(/^.*?imports\[0\]\.(path: )?/, '');
  if (!ok) {
    const errors = problems.filter(({ severity }) => severity === Problem_Severity.ERROR);
    throw invalid(errors.map(lineOf).join('\n'));
  }
  for (const warning of problems) onWarning(warning);
  return decode(SceneSchema, FS.readFile('/scene.pb')).rigs.rig as Rig;
}
