// The mannequin's weapon. It is drawn on a socket called "crossbow", in a rig that has a weapon aim.
import { Color, Vector3 } from 'three';
import { originOf } from '../model/geometry';
import { weaponAimsOf } from '../model/links';
import type { Character } from '../model/world';
import type { Solids } from './solids';

const WOOD = new Color(0x9a6238);
const STEEL = new Color(0x8793a6);
const CORD = new Color(0xf1ead8);

type Point = [side: number, up: number, forward: number];
type Stroke = [colour: Color, radius: number, ...points: Point[]];

// In the socket's space, in hundredths of the way to the muzzle. Each is drawn on both sides.
const STROKES: Stroke[] = [
  [WOOD, 5.5, [0, -3, -28], [0, -1, -8]],
  [WOOD, 4.4, [0, -1, -8], [0, -1, 92]],
  [WOOD, 3.6, [0, -1, 2], [0, -19, -3]],
  [STEEL, 3, [0, 0, 86], [16, 0, 84], [30, 0, 78], [42, 0, 67]],
  [CORD, 0.7, [42, 0, 67], [0, 4, 22]],
  [STEEL, 1.3, [0, 4, 22], [0, 2, 100]],
];

export function drawCrossbow(solids: Solids, character: Character): void {
  const socket = character.skeleton.find('crossbow');
  const muzzle = character.skeleton.find(weaponAimsOf(character.rig)[0]?.muzzle);
  if (!socket?.isSocket || !muzzle) return;
  const frame = character.frameOf(socket);
  const unit = character.positionOf(muzzle).distanceTo(originOf(frame)) / 100;
  const localUnit = unit / frame.getMaxScaleOnAxis();
  for (const [colour, radius, ...points] of STROKES) {
    for (const side of points.some(([x]) => x !== 0) ? [1, -1] : [1]) {
      const places = points.map(([x, y, z]) =>
        new Vector3(side * x, y, z).multiplyScalar(localUnit).applyMatrix4(frame),
      );
      places.forEach((place, i) => {
        solids.ball(place, radius * unit, colour);
        solids.rod(place, places[i + 1] ?? place, radius * unit, colour);
      });
    }
  }
}
