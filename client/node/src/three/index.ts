// Sinew's sessions, drawn by three.js.
//
// A Binding matches a rig's bones to the objects of a loaded model. A Character poses those objects
// for one session. A Crowd poses nothing in the scene graph: it writes every session's matrices to one
// texture, and draws each mesh of the model once for all of them.
export type { Model } from './bone_names.js';
export { Character } from './character.js';
export { Crowd } from './crowd.js';
export { groundOf } from './ground.js';
export { outputFor } from './output.js';
export type { Pose, Transform } from './results.js';
