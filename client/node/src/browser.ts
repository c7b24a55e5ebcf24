// The package in a browser, or wherever else there is no Node.js: the messages, and the engine
// itself as WebAssembly.
export { readColumn, toColumn } from './columns.js';
export { type Checkpoint, EmbeddedScene, type Limits } from './engine/embedded_scene.js';
export { loadEngine } from './engine/library.js';
export { Predictor, type PredictorOptions, type Report, type Verdict } from './engine/predictor.js';
export { SinewError, type Status } from './errors.js';
export * as v1 from './generated/v1.js';
export { type ImportOptions, importRig } from './importer/import_rig.js';
export type { TickInit } from './messages.js';
export {
  type Moment,
  type ReplicatedPose,
  type ReplicatedView,
  ReplicationDecoder,
  type ReplicationDecoderOptions,
} from './replication/decoder.js';
export {
  type ReplicationEncoder,
  ReplicationSource,
  type ReplicationSourceOptions,
} from './replication/source.js';
export { packRotations, unpackRotations } from './rotations.js';
export { WebClient } from './web/web_client.js';
export type { WebScene } from './web/web_scene.js';
export type { WebClientOptions } from './web/web_transport.js';
