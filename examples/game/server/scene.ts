// All that Sinew is told about the game.
import { type JsonObject, create } from '@bufbuild/protobuf';
import { importRig, v1 } from 'sinew-client';

import { RIG, TICK_HZ } from '../shared/rules.js';

/** The legs follow the root, the trunk holds the crossbow up, and the arms aim it. */
const FIGHTER: JsonObject = {
  animator: {
    states: [
      { name: 'move', locomotion: {} },
      { name: 'aim', clip: 'attack', fromSeconds: 0.5, speed: 0 },
    ],
    layers: [{ name: 'aim', mask: { bones: ['spine'] }, space: 'CHARACTER', initial: 'aim' }],
  },
  slots: [{ name: 'aim', whenEmpty: { aimer: {} } }],
  sets: [
    { solvers: [{ grounder: {} }] },
    {
      solvers: [
        {
          weaponAim: {
            target: 'aim',
            muzzle: 'muzzle',
            foregrip: 'foregrip',
            maxYawDegrees: 30,
            headWeight: 0.5,
          },
        },
      ],
    },
  ],
  hitboxes: { humanoid: {} },
};

export async function describeScene(): Promise<v1.Scene> {
  return create(v1.SceneSchema, {
    rigs: { [RIG]: await importRig('builtin:mannequin', { rig: FIGHTER }) },
    ground: { planes: [{ name: 'floor' }] },
    // A shot is a round trip old when it comes, and the page draws a little behind its packets.
    history: { ticks: TICK_HZ },
    // Replication needs every bone that moves, and prediction the checksums.
    output: { bones: v1.Output_Bones.MOVING, checksum: true },
  });
}
