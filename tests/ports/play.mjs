// What play.c does, through the WebAssembly module's own exports. Node and a page both import it.

const TIMED_TICKS = 200;
const INVALID_ARGUMENT = 3;
const RESOURCE_EXHAUSTED = 8;

class Player {
  constructor(module, file) {
    this.module = module;
    this.out = module._malloc(8);
    // Each is a pointer and a size.
    this.messages = [];
    const view = new DataView(file.buffer, file.byteOffset, file.byteLength);
    for (let at = 0; at < file.length; ) {
      const end = at + 4 + view.getUint32(at, true);
      this.messages.push(this.put(file.subarray(at + 4, end)));
      at = end;
    }
  }

  put(bytes) {
    const pointer = this.module._malloc(bytes.length + 1);
    this.module.HEAPU8.set(bytes, pointer);
    return [pointer, bytes.length];
  }

  // Calls a function whose last argument is for its answer, and returns that answer's two words.
  ask(name, ...args) {
    this.expect(0, '', name, ...args, this.out);
    return [...this.module.HEAPU32.subarray(this.out / 4, this.out / 4 + 2)];
  }

  expect(status, words, name, ...args) {
    const given = this.module[`_sinew_${name}`](...args);
    const error = this.module.UTF8ToString(this.module._sinew_last_error());
    if (given !== status || !error.includes(words)) throw new Error(`${name}: ${given}, ${error}`);
  }
}

// With no memory left, a call fails and the module goes on.
function checkFullMemory(player, description) {
  const taken = [];
  for (let size = 1 << 30; size >= 1 << 12; size /= 2) {
    for (let pointer; (pointer = player.module._malloc(size)) !== 0; ) taken.push(pointer);
  }
  const args = [...description, 0, 0, player.out];
  player.expect(RESOURCE_EXHAUSTED, 'out-of-memory', 'scene_create', ...args);
  for (const pointer of taken) player.module._free(pointer);
}

function checkThreadsAreRefused(player, description) {
  const [name] = player.put(new TextEncoder().encode('threads\0'));
  const [setting] = player.put(new Uint8Array(new Uint32Array([name, 0, 2, 0]).buffer));
  const args = [...description, setting, 1, player.out];
  player.expect(INVALID_ARGUMENT, 'WebAssembly', 'scene_create', ...args);
}

export function play(module, file) {
  const player = new Player(module, file);
  const [description, ...ticks] = player.messages;
  let [scene] = player.ask('scene_create', ...description, 0, 0);
  const [confirmed] = player.ask('checkpoint_create');
  const broken = player.put([0xff]);
  player.expect(INVALID_ARGUMENT, 'malformed: tick', 'scene_step', scene, ...broken, player.out);
  checkThreadsAreRefused(player, description);
  checkFullMemory(player, description);

  const parts = [];
  for (const [index, tick] of ticks.entries()) {
    player.expect(0, '', 'scene_save', scene, confirmed);
    player.ask('scene_step', scene, 0, 0);
    player.expect(0, '', 'scene_roll_back', scene, confirmed);
    const [frame, size] = player.ask('scene_step', scene, ...tick);
    parts.push(new Uint32Array([size]), module.HEAPU8.slice(frame, frame + size));
    if (index % 10 !== 9) continue;

    const old = scene;
    [scene] = player.ask('scene_restore', ...player.ask('scene_snapshot', old), 0, 0);
    module._sinew_scene_destroy(old);
  }
  return new Blob(parts);
}

export function time(module, file) {
  const player = new Player(module, file);
  const [snapshot, tick] = player.messages;
  const [scene] = player.ask('scene_restore', ...snapshot, 0, 0);
  let quickest = Infinity;
  for (let i = 0; i < TIMED_TICKS; ++i) {
    const start = performance.now();
    player.ask('scene_step', scene, ...tick);
    quickest = Math.min(quickest, performance.now() - start);
  }
  return new Blob([`${Math.round(quickest * 1000)}\n`]);
}
