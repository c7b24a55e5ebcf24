// glTF models, posed by the engine.
import { Box3, Group, LoadingManager, Mesh, type Object3D, Texture } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { url } from '../api/http';
import type { Character } from '../model/world';

/** Past this many, characters are drawn as figures, which are instanced. */
const MOST_SKINS = 64;

/** The file's one part, and any others, all come from `sinew view`, whatever their addresses say. */
export async function loadModel(file: string, rig: string): Promise<Object3D> {
  const manager = new LoadingManager().setURLModifier((part) =>
    /^(blob|data):/.test(part) ? part : url('model', { file, rig, part }),
  );
  const bytes = await (await fetch(url('model', { file, rig }))).arrayBuffer();
  const { scene, parser } = await new GLTFLoader(manager)
    .setMeshoptDecoder(MeshoptDecoder)
    .parseAsync(bytes, '');
  const nodes = (parser.json as { nodes?: { name?: string }[] }).nodes ?? [];
  scene.traverse((object) => {
    const index = parser.associations.get(object)?.nodes;
    const name = index === undefined ? '' : (nodes[index]?.name ?? '');
    // The importer numbers a node whose name is missing or taken.
    object.userData = {
      boneNames: index === undefined ? [] : [`${name || 'node'}_${index}`, name],
    };
    object.updateMatrix();
    object.castShadow = true;
    object.frustumCulled = false;
  });
  return scene;
}

function release(model: Object3D): void {
  model.traverse((object) => {
    if (!(object instanceof Mesh)) return;
    const { geometry, material } = object as Mesh;
    geometry.dispose();
    for (const one of [material].flat()) {
      for (const value of Object.values(one)) if (value instanceof Texture) value.dispose();
      one.dispose();
    }
  });
}

export class Skins {
  readonly group = new Group();
  private models = new Map<string, Object3D>();
  private readonly worn = new Map<string, Object3D>();

  /** `models` is by rig. */
  setModels(models: Map<string, Object3D>): void {
    this.models.forEach(release);
    this.models = models;
    this.worn.clear();
    this.group.clear();
  }

  clear(): void {
    this.group.clear();
  }

  /** False if the character has no model to wear. */
  draw(character: Character): boolean {
    const model = this.models.get(character.rigName);
    if (!model || this.group.children.length >= MOST_SKINS) return false;
    const key = `${this.group.children.length} ${character.rigName}`;
    const skin = this.worn.get(key) ?? clone(model);
    this.worn.set(key, skin);
    this.group.add(skin);

    const posed = new Set<unknown>();
    skin.traverse((object) => {
      const [numbered, named] = (object.userData.boneNames as string[]).map((name) =>
        character.skeleton.find(name),
      );
      const node = numbered ?? (posed.has(named) ? undefined : named);
      object.matrixWorldAutoUpdate = false;
      if (object === skin) object.matrixWorld.copy(character.root);
      else if (node) object.matrixWorld.copy(character.frameOf(node));
      else if (object.parent)
        object.matrixWorld.multiplyMatrices(object.parent.matrixWorld, object.matrix);
      if (!(object instanceof Mesh)) posed.add(node);
    });
    return true;
  }

  get bounds(): Box3 {
    this.group.updateMatrixWorld();
    return new Box3().setFromObject(this.group, true);
  }
}
