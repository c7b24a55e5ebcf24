// A body for a rig that has no mesh: a rod for each bone, thicker the more that it carries, and
// rounded parts for the bones whose names say what they are.
import { Color, Matrix4, Vector3 } from 'three';
import { originOf } from '../model/geometry';
import { type Node, type Skeleton, ancestorsOf } from '../model/skeleton';
import { type Solids, TAPER } from './solids';

export interface Palette {
  body: Color;
  joint: Color;
}

type Triple = [side: number, up: number, forward: number];
interface Ellipsoid {
  name: RegExp;
  centre: Triple;
  radii: Triple;
  dark?: boolean;
}

const HEAD = /(^|[^a-z])head$/i;
/** They are parts of a weapon, which is drawn whole or not at all. */
const CROSSBOW_SOCKETS = ['crossbow', 'muzzle', 'foregrip'];

// In hundredths of the skeleton's size, along the character's axes at rest.
const ELLIPSOIDS: Ellipsoid[] = [
  { name: HEAD, centre: [0, 4.6, 0.8], radii: [5.3, 6.9, 6.1] },
  { name: HEAD, centre: [0, 5.4, 3.7], radii: [4.3, 1.7, 3.6], dark: true },
  { name: /^mantle$/, centre: [0, 10, -1], radii: [13, 17, 14] },
  { name: /^mantle$/, centre: [0, 6, 7], radii: [9, 3, 7], dark: true },
  { name: /^pelvis$/, centre: [0, -0.5, 2], radii: [7, 7, 10] },
  { name: /^withers$/, centre: [0, -2, -4], radii: [7.5, 8.5, 14] },
  { name: /^hips$/, centre: [0, -0.5, 0], radii: [9.3, 6.6, 6.6] },
  { name: /^spine$/, centre: [0, 3, 0], radii: [7.2, 7.5, 5.4], dark: true },
  { name: /^chest$/, centre: [0, 5, 0.3], radii: [8.8, 8.5, 6.4] },
  { name: /^upperChest$/, centre: [0, 2.6, 0.3], radii: [10.4, 7.4, 6.7] },
  { name: /^leftHand$/, centre: [4, 0, 0], radii: [4.6, 1.3, 2.6] },
  { name: /^rightHand$/, centre: [-4, 0, 0], radii: [4.6, 1.3, 2.6] },
  { name: /^(left|right)Foot$/, centre: [0, -2.8, 4], radii: [2.9, 2.2, 7.8] },
];

interface Part {
  node: Node;
  shape: Matrix4;
  dark: boolean;
}
/** `radii` is by node index: that of the rod which leads to the node. */
interface Figure {
  radii: number[];
  parts: Part[];
}

function design(skeleton: Skeleton): Figure {
  const { nodes, size, up, forward } = skeleton;
  const lengthOf = (node: Node): number =>
    node.parent ? originOf(node.restFrame).distanceTo(originOf(node.parent.restFrame)) : 0;
  // Fingers and what they hold weigh little.
  const inHand = (node: Node): boolean => ancestorsOf(node).some(({ name }) => /hand$/i.test(name));
  const carried = (node: Node): number =>
    lengthOf(node) * (inHand(node) ? 0.2 : 1) +
    Math.max(0, ...node.children.map((child) => reaches[child.index] ?? 0));
  const reaches: number[] = [];
  for (const node of nodes.toReversed()) reaches[node.index] = node.isSocket ? 0 : carried(node);

  const radii: number[] = [];
  const hasCrossbow = skeleton.find('crossbow')?.isSocket;
  for (const { index, name, isSocket, parent } of nodes) {
    if (hasCrossbow && isSocket && CROSSBOW_SOCKETS.includes(name)) continue;
    // A bone called "root" marks the ground, and is no part of the body.
    const share = isSocket
      ? 0.003
      : /^root$/i.test(parent?.name ?? '')
        ? 0
        : 0.007 + (0.056 * (reaches[index] ?? 0)) / size;
    radii[index] = size * Math.min(share, 0.055);
  }

  const axes = new Matrix4()
    .makeBasis(up.clone().cross(forward), up, forward)
    .scale(new Vector3().setScalar(size / 100));
  const parts = nodes.flatMap((node) =>
    ELLIPSOIDS.filter(({ name }) => !node.isSocket && name.test(node.name)).map(
      ({ centre, radii: sides, dark = false }) => {
        const atRest = axes
          .clone()
          .setPosition(originOf(node.restFrame))
          .multiply(new Matrix4().makeScale(...sides).setPosition(...centre));
        return { node, dark, shape: atRest.premultiply(node.restFrame.clone().invert()) };
      },
    ),
  );
  return { radii, parts };
}

const figures = new WeakMap<Skeleton, Figure>();

export function figureOf(skeleton: Skeleton): Figure {
  const figure = figures.get(skeleton) ?? design(skeleton);
  figures.set(skeleton, figure);
  return figure;
}

/** `thickness` scales the rods. With `unlike`, only the rods that part from that pose are drawn. */
export function drawFigure(
  solids: Solids,
  skeleton: Skeleton,
  frames: Matrix4[],
  palette: Palette,
  thickness: number,
  unlike?: Matrix4[],
): void {
  const figure = figureOf(skeleton);
  const frameOf = (node: Node): Matrix4 => frames[node.index] ?? new Matrix4();

  for (const node of skeleton.nodes) {
    const here = originOf(frameOf(node));
    if (
      unlike &&
      here.distanceTo(originOf(unlike[node.index] ?? new Matrix4())) <
        0.004 * thickness * skeleton.size
    )
      continue;
    const radiusOf = ({ index }: Node): number => thickness * (figure.radii[index] ?? 0);
    const own = node.parent ? radiusOf(node) : 0;
    if (node.parent) solids.rod(originOf(frameOf(node.parent)), here, own, palette.body);
    solids.ball(here, 1.16 * Math.max(own * TAPER, ...node.children.map(radiusOf)), palette.joint);
  }
  if (unlike) return;
  for (const { node, shape, dark } of figure.parts)
    solids.ellipsoid(frameOf(node).clone().multiply(shape), dark ? palette.joint : palette.body);
}

export const paletteOf = (body: number | string, joint = body): Palette => ({
  body: new Color(body),
  joint: new Color(joint),
});
