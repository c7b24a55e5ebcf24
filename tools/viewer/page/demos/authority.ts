// The guides of the demos in examples/demos/source/authority.ts.
import { MathUtils, Quaternion, Vector3 } from 'three';
import {
  type Cheats,
  HISTORY_TICKS,
  LAG_TICKS,
  cheatingPose,
} from '../../../../examples/demos/source/shared';
import { originOf, vector } from '../model/geometry';
import { sessionKey } from '../sources/overrides';
import { type DemoContext, type Guide, type Slider, scripted } from './guide';

const [GUARDED, AS_SENT] = ['1', '2'];

function cheatsSent({ world }: DemoContext): Cheats | undefined {
  const { skeleton, inputs } = world.find(AS_SENT) ?? {};
  const [hand, knee, head] = ['rightHand', 'leftLowerLeg', 'head'].map((name) =>
    skeleton?.find(name),
  );
  const { rotations, translations } = inputs?.pose ?? {};
  if (!hand || !knee || !head || !rotations || !translations) return undefined;
  const degrees = (bone: number, axis: 'x' | 'y'): number => {
    const turn = new Quaternion().fromArray(rotations, 4 * bone);
    return Math.round(MathUtils.radToDeg(2 * Math.atan2(turn[axis], turn.w)));
  };
  const length = new Vector3().fromArray(translations, 3 * hand.index).length();
  return {
    forearm: Number((length / originOf(hand.restLocal).length()).toFixed(2)),
    knee: degrees(knee.index, 'x'),
    head: degrees(head.index, 'y'),
  };
}

const cheat = (title: string, part: keyof Cheats, range: [number, number]): Slider => ({
  title,
  range,
  get: (context) => cheatsSent(context)?.[part],
  set: (context, value) => {
    const sent = cheatsSent(context);
    const pose = sent && cheatingPose({ ...sent, [part]: value });
    for (const id of [GUARDED, AS_SENT]) context.player.overrides.set(id, 'pose', { pose });
  },
});
const FOREARM = cheat('forearm', 'forearm', [0.5, 2]);

export const CHEAT: Guide = {
  about:
    'One client sends both the same pose and target. One guard corrects, and one only reports.',
  captions: { [GUARDED]: 'corrected', [AS_SENT]: 'as sent' },
  camera: { centre: [0.6, 0.95, 0.1], radius: 1.55, heading: 52 },
  widgets: [
    scripted(
      'scripted',
      [GUARDED, AS_SENT].map((id) => sessionKey(id, 'pose')),
      FOREARM,
    ),
    FOREARM,
    cheat('knee', 'knee', [-90, 170]),
    cheat('head', 'head', [-180, 180]),
  ],
};

const SHOOTER = '2';
const ASTRAY_DEGREES = 2;

/** The scenario's shots are written out. Once the crossbow is aimed elsewhere, they follow it. */
function shootAlongTheBarrel({ world, player }: DemoContext): void {
  const weapon = world.find(SHOOTER)?.result.sets?.[0]?.solvers?.[0];
  const { muzzlePosition: origin, muzzleDirection: direction } = weapon ?? {};
  if (!direction || !player.scriptedRay) return;
  const angle = vector(direction).angleTo(vector(player.scriptedRay.direction));
  const astray = player.overrides.blocks.length > 0 && MathUtils.radToDeg(angle) > ASTRAY_DEGREES;
  player.aimRays(astray ? { origin, direction } : undefined);
}

export const REWIND: Guide = {
  about:
    `The shooter sees the runner ${LAG_TICKS} ticks late, and aims there. ` +
    'The shot hits if the server goes as far back.',
  camera: { centre: [0, 0.8, -0.6], radius: 3.3, heading: -163, elevation: 21 },
  follow: shootAlongTheBarrel,
  widgets: [
    {
      title: 'ticks back',
      range: [0, HISTORY_TICKS],
      whole: true,
      get: ({ player }) => LAG_TICKS - player.rayShift,
      set: ({ player }, ticks) => player.shiftRays(LAG_TICKS - ticks),
    },
  ],
};
