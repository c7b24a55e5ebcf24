// glTF models, posed by the engine.
import { Character as Skin } from 'sinew-client/three/character';
import type { Rig } from 'sinew/v1';
import { Box3, Group, LoadingManager, Mesh, Texture } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { url } from '../api/http';
import type { Character } from '../model/world';

/** Past this many, characters are drawn as figures, which are instanced. */
const MOST_SKINS = 64;

/** The file's one part, and any others, all come from `sinew view`, whatever their addresses say. */
export async function loadModel(file: string, rig: string): Promise<GLTF> {
  const manager = new LoadingManager().setURLModifier((part) =>
    /^(blob|data):/.test(part) ? part : url('model', { file, rig, part }),
  );
  const bytes = await (await fetch(url('model', { file, rig }))).arrayBuffer();
  const model = await new GLTFLoader(manager)
    .setMeshoptDecoder(MeshoptDecoder)
    .parseAsync(bytes, '');
  model.scene.traverse((object) => (object.castShadow = true));
  return model;
}

/** Undefined if a tick has replaced the rig with one of another skeleton. */
function skinOf(model: GLTF, { rig, id }: Character): Skin | undefined {
  try {
    return Object.assign(new Skin(model, rig, BigInt(id)), { matrixAutoUpdate: false });
  } catch {
    return undefined;
  }
}

function release(model: GLTF): void {
  model.scene.traverse((object) => {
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
  private models = new Map<string, GLTF>();
  private readonly worn = new Map<string, { rig: Rig; skin: Skin | undefined }>();

  /** `models` is by rig. */
  setModels(models: Map<string, GLTF>): void {
    this.models.forEach(release);
    this.models = models;
    for (const { skin } of this.worn.values()) skin?.dispose();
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
    const before = this.worn.get(key);
    const fits = before?.rig === character.rig;
    if (!fits) before?.skin?.dispose();
    const skin = fits ? before.skin : skinOf(model, character);
    this.worn.set(key, { rig: character.rig, skin });
    if (!skin) return false;
    skin.setPose(character.result.pose ?? {});
    skin.matrix.copy(character.root);
    skin.matrixWorldNeedsUpdate = true;
    this.group.add(skin);
    return true;
  }

  get bounds(): Box3 {
    this.group.updateMatrixWorld();
    return new Box3().setFromObject(this.group, true);
  }
}
