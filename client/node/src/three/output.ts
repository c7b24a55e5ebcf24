// What to ask of the engine.
import { Output_Bones, Output_Form } from '../generated/v1.js';
import type { Rig } from './results.js';

/** The least output from which a Character or a Crowd gets a session's whole pose, and its root. */
export function outputFor(rig: Rig): { form: Output_Form; bones: Output_Bones; world: string[] } {
  const top = rig.bones?.find(({ parent }) => !parent)?.name;
  return { form: Output_Form.BLOCKS, bones: Output_Bones.MOVING, world: top ? [top] : [] };
}
