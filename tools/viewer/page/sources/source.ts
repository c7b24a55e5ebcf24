import type { Problem, Rig, Scene, WatchResponse } from 'sinew/v1';
import type { ResultBlock } from '../api/blocks';
import { World } from '../model/world';

/** What a source of frames tells the page. */
export interface SourceListener {
  show(world: World, problems: Problem[], sessionCount: number): void;
  /** Why there is nothing new to show; empty once there is again. */
  showError(message: string): void;
}

export const sleep = (milliseconds: number): Promise<void> =>
  new Promise((wake) => setTimeout(wake, milliseconds));

/** Turns updates into worlds. A rig that has not changed stays the same object, so caches hold. */
export class WorldBuilder {
  private rigs = new Map<string, Rig>();
  private scene: Scene = {};

  setScene(scene: Scene): void {
    this.scene = scene;
    this.rigs = new Map(
      Object.entries(scene.rigs ?? {}).map(([name, rig]) => {
        const before = this.rigs.get(name);
        return [name, before && JSON.stringify(before) === JSON.stringify(rig) ? before : rig];
      }),
    );
  }

  present(update: WatchResponse, listener: SourceListener, crowd: ResultBlock[] = []): void {
    const world = new World(update, this.rigs, this.scene, crowd);
    listener.show(world, update.frame?.problems ?? [], Number(update.info?.sessionCount ?? 0));
  }
}
