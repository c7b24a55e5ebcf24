// The Node.js client of a Sinew server.
//
// A Client is one connection, with a method for each RPC, and retries nothing. A RemoteScene ticks
// one scene and survives the loss of its server. Its FailoverStream keeps the last snapshot and the
// ticks since in a TickLog, and sends them on a WriterStream. When that stream ends, a ServerSearch
// tries each address with exponential backoff. It offers the snapshot with a Claim, by which the
// server either takes over the scene's own copy or restores it, and then the logged ticks are
// replayed. The engine is deterministic, so the frames are the same. All of it runs on the caller's
// event loop.
export { Client } from './client.js';
export { readColumn, toColumn } from './columns.js';
export { SinewError, type Status } from './errors.js';
export * as v1 from './generated/v1.js';
export type { TickInit } from './messages.js';
export type { ClientOptions, RemoteSceneOptions, SceneMove, TlsOptions } from './options.js';
export { RemoteScene } from './remote_scene.js';
export { packRotations, unpackRotations } from './rotations.js';
export type { TickStream } from './tick_stream.js';
