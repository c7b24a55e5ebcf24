// A rig that the user can edit, and what the engine thinks of it.
import type { CheckRigResponse, Rig } from 'sinew/v1';
import { type RigLocation, checkRig } from '../api/http';

/** Clips may have keys, and are never changed in place, so they are shared. */
export const copyOf = ({ clips, ...rest }: Rig): Rig => ({ ...structuredClone(rest), clips });

export class Draft {
  rig: Rig;
  /** A copy of `rig` as it was last checked, and the verdict. */
  checked: Rig = {};
  check: CheckRigResponse = {};
  private stale = true;

  constructor(
    rig: Rig,
    readonly rigLocation: RigLocation,
    private readonly changed: (field: string) => void,
  ) {
    this.rig = copyOf(rig);
  }

  /** Call it after changing `rig`, with the path of the `field` if that is all that changed. */
  touch(field = ''): void {
    this.stale = true;
    this.changed(field);
  }

  async refresh(): Promise<void> {
    if (!this.stale) return;
    const copy = copyOf(this.rig);
    this.stale = false;
    try {
      this.check = await checkRig(copy, this.rigLocation);
      this.checked = copy;
    } catch (error) {
      this.stale = true;
      throw error;
    }
  }

  /** The rig itself or, if it fails its check, one with no IK that takes the same inputs. */
  get runnable(): Rig {
    if (this.check.ok) return this.checked;
    const { bones, sockets, parameters, controller, tags, forward, up, clips, animator } =
      this.checked;
    const animates = !this.check.problems?.some(({ path = '' }) => /^(clips|animator)/.test(path));
    return {
      ...(animates && { clips, animator }),
      bones,
      sockets,
      parameters,
      controller,
      tags,
      forward,
      up,
      slots: this.check.slots?.map((name) => ({ name })),
    };
  }
}
