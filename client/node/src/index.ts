// The package in Node.js: all that a browser gets, and the gRPC client of a Sinew server.
//
// A Client is one connection, with a method for each RPC, and retries nothing. A RemoteScene ticks
// one scene and survives the loss of its server. Its FailoverStream keeps the last snapshot and the
// ticks since in a TickLog, and sends them on a WriterStream. When that stream ends, a ServerSearch
// tries each address with exponential backoff. It offers the snapshot with a Claim, by which the
// server either takes over the scene's own copy or restores it, and then the logged ticks are
// replayed. The engine is deterministic, so the frames are the same. All of it runs on the caller's
// event loop.
export * from './browser.js';
export { Client } from './grpc/client.js';
export type { ClientOptions, RemoteSceneOptions, SceneMove, TlsOptions } from './grpc/options.js';
export { RemoteScene } from './grpc/remote_scene.js';
export type { TickStream } from './grpc/tick_stream.js';
