export { Client } from './client.js';
export { readColumn, toColumn } from './columns.js';
export { SinewError, type Status } from './errors.js';
export * as v1 from './generated/v1.js';
export type { TickInit } from './messages.js';
export type { ClientOptions, RemoteSceneOptions, SceneMove, TlsOptions } from './options.js';
export { RemoteScene } from './remote_scene.js';
export { packRotations, unpackRotations } from './rotations.js';
export type { TickStream } from './tick_stream.js';
