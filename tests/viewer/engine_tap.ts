// Listens to what the engine tells the page, and places bones by forward kinematics of its own.
import assert from 'node:assert/strict';
import type { Page } from 'playwright-core';
import type { Ground, Rig, Vec3, WatchResponse } from 'sinew/v1';
import { Matrix4, Quaternion, Vector3 } from 'three';

export const point = ({ x = 0, y = 0, z = 0 }: Vec3 = {}) => new Vector3(x, y, z);

/** For the first session, whose root is at the origin. */
export class EngineTap {
  last: WatchResponse = {};
  rig: Rig = {};
  ground: Ground | undefined;
  private heard = Promise.resolve();

  constructor(private readonly page: Page) {
    page.on('request', (request) => {
      if (!request.url().includes('/api/play')) return;
      const answer = request
        .response()
        .then((response) => response?.json() as Promise<WatchResponse> | undefined)
        .catch(() => undefined);
      this.heard = this.heard.then(async () => {
        this.last = (await answer) ?? this.last;
        this.rig = Object.values(this.last.scene?.rigs ?? {})[0] ?? this.rig;
        if (this.last.scene) this.ground = this.last.scene.ground;
      });
    });
  }

  /** The page may show an answer before it is heard here. This waits for all that it has asked. */
  catchUp(): Promise<void> {
    return this.heard;
  }

  /** Whether the page has painted its last answer, and asks for no other. */
  async isAtRest(): Promise<boolean> {
    const heard = this.heard;
    await heard;
    await this.page.evaluate(async () => {
      for (let frames = 0; frames < 3; ++frames) await new Promise(requestAnimationFrame);
    });
    return heard === this.heard;
  }

  frameOf(name: string): Matrix4 {
    const index = this.rig.bones?.findIndex((bone) => bone.name === name) ?? -1;
    const { translations, rotations, scales } = this.last.frame?.sessions?.[0]?.pose ?? {};
    assert(index >= 0 && translations && rotations && scales);
    const local = new Matrix4().compose(
      new Vector3().fromArray(translations, 3 * index),
      new Quaternion().fromArray(rotations, 4 * index),
      new Vector3().fromArray(scales, 3 * index),
    );
    const parent = this.rig.bones?.[index]?.parent;
    return parent ? this.frameOf(parent).multiply(local) : local;
  }

  positionOf(name: string) {
    return new Vector3().setFromMatrixPosition(this.frameOf(name));
  }

  target(slot: string) {
    const target = this.last.inputs?.updates?.[0]?.targets?.[slot];
    assert(target);
    return point(target.position).add(
      point(this.last.inputs?.entities?.[target.entity ?? '']?.translation),
    );
  }
}
