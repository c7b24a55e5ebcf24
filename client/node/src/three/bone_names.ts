// Which of a model's objects is which of a rig's bones.
//
// Neither side keeps the file's names. three.js drops characters that its animation paths reserve,
// and numbers repeats in the order that it loads them. The importer keeps every character, and gives
// a node whose name is missing or taken its index in the file. So both are traced back to the node.
import { type AnimationClip, type Bone, type Object3D, PropertyBinding } from 'three';

/** What GLTFLoader gives. */
interface Gltf {
  scene: Object3D;
  animations: readonly AnimationClip[];
  parser: { json: unknown; associations: ReadonlyMap<unknown, { nodes?: number }> };
}

/** A loaded glTF or VRM, or any objects that are named as the rig's bones. */
export type Model = Gltf | Object3D;

export const sceneOf = (model: Model): Object3D => ('parser' in model ? model.scene : model);

interface Node {
  object: Object3D;
  name: string;
  /** In the file. */
  index?: number;
}

function nodesOf(model: Model): Node[] {
  const parser = 'parser' in model ? model.parser : undefined;
  const { nodes: inFile = [] } = (parser?.json ?? {}) as { nodes?: { name?: string }[] };
  const nodes: Node[] = [];
  sceneOf(model).traverse((object) => {
    const index = parser?.associations.get(object)?.nodes;
    // GLTFLoader also leaves a node's own name here, which is all that a clone has.
    const { name = parser ? '' : object.name } = object.userData as { name?: string };
    nodes.push({ object, index, name: index === undefined ? name : (inFile[index]?.name ?? '') });
  });
  return nodes;
}

/** The nodes that the importer makes bones of. A mesh often has the name of one. */
function likelyBones(model: Model, nodes: Node[]): Node[] {
  const isJoint = ({ object }: Node): boolean => (object as Partial<Bone>).isBone ?? false;
  if (!nodes.some(isJoint)) return nodes;
  const tracks = model.animations.flatMap((clip) => clip.tracks);
  const moved = tracks.filter(({ name }) => !name.endsWith('.morphTargetInfluences'));
  const animated = new Set(moved.map(({ name }) => PropertyBinding.parseTrackName(name).nodeName));
  const kept = new Set<Object3D>();
  for (const node of nodes) {
    if (!isJoint(node) && !animated.has(node.object.name || node.object.uuid)) continue;
    kept.add(node.object);
    node.object.traverseAncestors((above) => kept.add(above));
  }
  return nodes.filter(({ object }) => kept.has(object));
}

/** The object for each of `names` that has one. */
export function findBones(model: Model, names: ReadonlySet<string>): Map<string, Object3D> {
  const nodes = nodesOf(model);
  const likely = likelyBones(model, nodes);
  const found = new Map<string, Object3D>();
  const used = new Set<Object3D>();
  const match = (name: string, object: Object3D): void => {
    if (!name || !names.has(name) || found.has(name) || used.has(object)) return;
    found.set(name, object);
    used.add(object);
  };

  const ownNames = new Set(likely.map(({ name }) => name));
  for (const { object, name, index } of nodes) {
    if (index === undefined) continue;
    let numbered = `${name || 'node'}_${index}`;
    while (ownNames.has(numbered)) numbered += '_';
    match(numbered, object);
  }
  for (const { object, name } of [...likely, ...nodes]) match(name, object);
  for (const { object } of nodes) match(object.name, object);
  return found;
}
