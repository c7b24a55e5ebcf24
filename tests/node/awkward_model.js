// A humanoid of boxes, as a glTF with everything that makes binding hard: names that three.js
// changes, repeated and missing names, meshes named as bones, centimetres with Z up under a scaled
// armature, a foot outside its leg, a mirrored prop, and a mesh outside the skeleton. It faces -Z.
import { BoxGeometry, Matrix4, Quaternion, Vector3 } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

const turn = (x, y, z, radians) =>
  new Quaternion().setFromAxisAngle(new Vector3(x, y, z), radians).toArray();

const side = (s, x) => [
  [`upper arm.${s}`, 'chest', [18 * x, 0, 145]],
  [`forearm.${s}`, `upper arm.${s}`, [46 * x, 1, 145]],
  [`hand.${s}`, `forearm.${s}`, [72 * x, 0, 145]],
  [`rig:thigh.${s}`, 'hips', [10 * x, 0, 90]],
  [`rig:shin.${s}`, `rig:thigh.${s}`, [10 * x, -2, 50]],
  [`rig:foot.${s}`, s === 'L' ? 'root' : `rig:shin.${s}`, [10 * x, 0, 8]],
  [`rig:toe.${s}`, `rig:foot.${s}`, [10 * x, -14, 2]],
];

/** A key, the parent's key, the place in the armature's space, and a name if it is not the key. */
const JOINTS = [
  ['root', 'Armature', [0, 0, 0]],
  ['hips', 'root', [0, 0, 95]],
  ['spine', 'hips', [0, 0, 110]],
  ['chest', 'spine', [0, 0, 130]],
  ['neck', 'chest', [0, 0, 152]],
  ['head', 'neck', [0, 0, 162]],
  ...side('L', 1),
  ...side('R', -1),
  ['tail 1', 'hips', [0, 12, 92], 'tail'],
  ['tail 2', 'tail 1', [0, 24, 88], 'tail'],
  ['tail 3', 'tail 2', [0, 36, 86], ''],
  ['tail 4', 'tail 3', [0, 48, 88], 'ta.il'],
];

const TYPES = { 1: 'SCALAR', 3: 'VEC3', 4: 'VEC4', 16: 'MAT4' };

export function awkwardModel() {
  const chunks = [];
  const file = { asset: { version: '2.0' }, accessors: [], bufferViews: [] };
  const accessor = (numbers, size, bounds = {}) => {
    const byteOffset = Buffer.concat(chunks).length;
    chunks.push(Buffer.from(numbers.buffer));
    const bufferView =
      file.bufferViews.push({ buffer: 0, byteOffset, byteLength: numbers.byteLength }) - 1;
    const componentType = numbers instanceof Float32Array ? 5126 : 5123;
    const count = numbers.length / size;
    return (
      file.accessors.push({ bufferView, componentType, count, type: TYPES[size], ...bounds }) - 1
    );
  };
  const mesh = (geometry, more) => {
    geometry.computeBoundingBox();
    const { min, max } = geometry.boundingBox;
    const { position, normal } = geometry.attributes;
    const POSITION = accessor(position.array, 3, { min: min.toArray(), max: max.toArray() });
    const attributes = { POSITION, NORMAL: accessor(normal.array, 3), ...more };
    return {
      primitives: [{ attributes, indices: accessor(geometry.index.array, 1), material: 0 }],
    };
  };

  const placeOf = (key) => new Vector3(...(JOINTS.find(([own]) => own === key)?.[2] ?? []));
  const indexOf = (key) => JOINTS.findIndex(([own]) => own === key);
  const boxes = JOINTS.slice(1).map(([key]) => {
    const [end = key] = JOINTS.find(([, parent]) => parent === key) ?? [];
    const size = placeOf(end)
      .sub(placeOf(key))
      .toArray()
      .map((x) => Math.abs(x) + 4);
    return new BoxGeometry(...size).translate(...placeOf(key).lerp(placeOf(end), 0.5).toArray());
  });
  const eachVertex = (values) =>
    JOINTS.slice(1).flatMap((joint) => Array(24).fill(values(joint)).flat());
  const joints = eachVertex(([key, parent]) => [indexOf(key), indexOf(parent), 0, 0]);
  const weights = eachVertex(([key]) =>
    key.startsWith('tail') ? [0.75, 0.25, 0, 0] : [1, 0, 0, 0],
  );
  file.materials = [
    { pbrMetallicRoughness: { metallicFactor: 0, baseColorFactor: [1, 0.3, 0.1, 1] } },
  ];
  file.meshes = [
    mesh(mergeGeometries(boxes), {
      JOINTS_0: accessor(Uint16Array.from(joints), 4),
      WEIGHTS_0: accessor(Float32Array.from(weights), 4),
    }),
    mesh(new BoxGeometry(4, 40, 8).translate(3, -15, 0)),
  ];

  const nodes = [
    ['body', 'Armature', { name: 'hips', mesh: 0, skin: 0 }],
    ['prop', 'hand.R', { name: 'head', mesh: 1, translation: [-6, 0, 0], scale: [-1, 1, 1] }],
    [
      'stray',
      '',
      { name: 'Armature', mesh: 1, translation: [0.3, 2.2, 0.1], scale: [0.01, 0.01, 0.01] },
    ],
    ['top', '', { rotation: turn(0, 1, 0, Math.PI) }],
    [
      'Armature',
      'top',
      { name: 'Armature', rotation: turn(1, 0, 0, -Math.PI / 2), scale: [0.01, 0.01, 0.01] },
    ],
    ...JOINTS.map(([key, parent, , name = key]) => {
      const translation = placeOf(key).sub(placeOf(parent)).toArray();
      return [key, parent, { name: name || undefined, translation }];
    }),
  ];
  const nodeOf = (key) => nodes.findIndex(([own]) => own === key);
  const childrenOf = (key) => nodes.flatMap(([, parent], i) => (parent === key ? [i] : []));
  file.nodes = nodes.map(([key, , node]) =>
    childrenOf(key).length > 0 ? { ...node, children: childrenOf(key) } : node,
  );
  file.scenes = [{ nodes: childrenOf('') }];
  const binds = JOINTS.flatMap(
    ([key]) => new Matrix4().setPosition(placeOf(key).negate()).elements,
  );
  const inverseBindMatrices = accessor(Float32Array.from(binds), 16);
  file.skins = [{ joints: JOINTS.map(([key]) => nodeOf(key)), inverseBindMatrices }];

  const tracks = [
    ...['tail 1', 'tail 2', 'tail 3', 'tail 4', 'head', 'forearm.R', 'rig:shin.L'].map((key, i) => [
      key,
      'rotation',
      [0, 0, 0, 1, ...turn(0.6, 0, 0.8, 0.2 + 0.1 * i)],
    ]),
    ['hips', 'translation', [0, 0, 95, 5, 3, 85]],
    ['hand.L', 'scale', [1, 1, 1, 1.5, 1.5, 1.5]],
  ];
  const input = accessor(Float32Array.of(0, 1), 1, { min: [0], max: [1] });
  file.animations = [
    {
      name: 'wag',
      channels: tracks.map(([key, path], sampler) => ({
        sampler,
        target: { node: nodeOf(key), path },
      })),
      samplers: tracks.map(([, , keys]) => ({
        input,
        output: accessor(Float32Array.from(keys), keys.length / 2),
      })),
    },
  ];
  return glbOf(file, Buffer.concat(chunks));
}

function glbOf(file, binary) {
  const text = JSON.stringify({ ...file, buffers: [{ byteLength: binary.length }] });
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const number = (value) => Buffer.from(Uint32Array.of(value).buffer);
  const chunks = [
    number(json.length),
    Buffer.from('JSON'),
    json,
    number(binary.length),
    Buffer.from('BIN\0'),
    binary,
  ];
  const body = Buffer.concat(chunks);
  return Buffer.concat([Buffer.from('glTF'), number(2), number(12 + body.length), body]);
}
