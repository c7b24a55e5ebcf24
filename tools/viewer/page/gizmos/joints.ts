// How each joint may move, and where it stands.
import type { Joint, Joint_Limit, Joint_Slide } from 'sinew/v1';
import { MathUtils, type Matrix4, Vector3 } from 'three';
import { X, Y, Z, along, direction, originOf, scaleOf, squareTo, vector } from '../model/geometry';
import { linkagesOf } from '../model/links';
import type { Node } from '../model/skeleton';
import type { Character } from '../model/world';
import type { Kind } from './kind';
import { type GizmoPainter, arc } from './painter';

/** A joint with its frames as it is, and as it would be at rest under its present parent. */
interface PosedJoint {
  joint: Joint;
  node: Node;
  centre: Vector3;
  now: Matrix4;
  rest: Matrix4;
}

function jointsOf(character: Character): PosedJoint[] {
  const joints = new Map(
    (character.rig.joints ?? []).map((joint) => [character.skeleton.find(joint.bone), joint]),
  );
  for (const { node, joint } of linkagesOf(character.rig).flatMap(({ links }) => links))
    joints.set(node, joint);
  return [...joints].flatMap(([node, joint]) =>
    node
      ? [
          {
            joint,
            node,
            centre: character.positionOf(node),
            now: character.frameOf(node),
            rest: character.frameOf(node.parent).clone().multiply(node.restLocal),
          },
        ]
      : [],
  );
}

function hingeAxisOf({ hinge = 'FREE', customAxis, limit }: Joint): Vector3 | undefined {
  if (limit?.axis) return direction(limit.axis, X);
  return { FREE: undefined, X, Y, Z, CUSTOM: direction(customAxis, X) }[hinge];
}

/** Toward the bone's first child that lies apart from it, in its own space. */
function boneAxisOf(node: Node): Vector3 {
  return direction(
    node.children
      .map(({ rest }) => rest.translation)
      .find((offset) => vector(offset).lengthSq() > 0),
    Y,
  );
}

const turned = (v: Vector3, frame: Matrix4): Vector3 => v.clone().transformDirection(frame);

/** A fan for the range about `axis`, and a needle for the angle. */
function drawDial(
  painter: GizmoPainter,
  { node, centre, now, rest }: PosedJoint,
  axis: Vector3,
  limit: Joint_Limit | undefined,
  radius: number,
): void {
  const zero = squareTo(axis, boneAxisOf(node));
  // Under a mirror, anticlockwise is the other way round.
  const pivot = turned(axis, rest).multiplyScalar(Math.sign(rest.determinant()));
  const [start, needle] = [turned(zero, rest), turned(zero, now).projectOnPlane(pivot).normalize()];
  const [min, max] = limit ? [limit.minDegrees ?? 0, limit.maxDegrees ?? 0] : [-180, 180];
  const rim = arc(centre, pivot, start.clone().multiplyScalar(radius), min, max);
  painter.fan(centre, rim);
  painter.line(...(limit ? [centre, ...rim, centre] : rim));

  const angle = MathUtils.radToDeg(
    Math.atan2(start.clone().cross(needle).dot(pivot), start.dot(needle)),
  );
  // A pose does not show whole turns, so a range with more than one is read from its first.
  const middle = max - min < 360 ? (min + max) / 2 : MathUtils.clamp(0, min + 180, max - 180);
  const degrees = angle + 360 * Math.round((middle - angle) / 360);
  painter.faulty = degrees < min - 0.5 || degrees > max + 0.5;
  painter.line(centre, along(centre, needle, 1.25 * radius));
  painter.label(along(centre, needle, 0.6 * radius), `${Math.round(degrees)}°`);
  painter.faulty = false;
}

function drawCone(
  painter: GizmoPainter,
  { centre, now, rest }: PosedJoint,
  axis: Vector3,
  degrees: number,
  radius: number,
): void {
  const middle = turned(axis, rest);
  const edge = middle
    .clone()
    .applyAxisAngle(squareTo(middle), MathUtils.degToRad(degrees))
    .multiplyScalar(radius);
  const rim = arc(centre, middle, edge, 0, 360);
  painter.fan(centre, rim);
  painter.line(...rim);
  painter.line(centre, along(centre, turned(axis, now), 1.25 * radius));
}

/** A rail between the stops, and a mark where the joint stands. An end with no stop is dashed. */
function drawRail(
  painter: GizmoPainter,
  { node, centre, rest }: PosedJoint,
  { axis, min, max }: Joint_Slide,
  unit: number,
): void {
  // A slide's distance is in its parent's units, so its own scale is taken out.
  const frame = rest.clone().scale(new Vector3(1, 1, 1).divide(scaleOf(node.rest)));
  const origin = originOf(frame);
  const stroke = direction(axis, X).applyMatrix4(frame).sub(origin);
  const way = stroke.clone().normalize();
  const distance = centre.clone().sub(origin).dot(stroke) / stroke.lengthSq();
  for (const [stop, side] of [
    [min, -1],
    [max, 1],
  ] as const) {
    if (stop === undefined) {
      painter.dashedLine(centre, along(centre, way, 4 * side * unit));
      continue;
    }
    painter.line(centre, along(origin, stroke, stop));
    painter.circle(along(origin, stroke, stop), way, 0.4 * unit);
  }
  painter.faulty = distance < (min ?? -Infinity) - 1e-4 || distance > (max ?? Infinity) + 1e-4;
  painter.circle(centre, way, 0.7 * unit);
  painter.label(along(centre, squareTo(way), 1.2 * unit), distance.toFixed(3));
  painter.faulty = false;
}

export const AXES: Kind = {
  title: 'Joint axes',
  colour: '#c792ea',
  width: 1.5,
  draw(painter, { character, unit }) {
    for (const { joint, centre, now } of jointsOf(character)) {
      const axis = joint.slide ? direction(joint.slide.axis, X) : hingeAxisOf(joint);
      if (axis)
        painter.arrow(
          along(centre, turned(axis, now), -1.3 * unit),
          turned(axis, now),
          2.6 * unit,
          0.4 * unit,
        );
      else for (const way of [X, Y, Z]) painter.circle(centre, turned(way, now), 0.28 * unit);
    }
  },
};

export const LIMITS: Kind = {
  title: 'Limits and angles',
  colour: '#6ee7a0',
  width: 1.5,
  draw(painter, { character, unit }) {
    for (const posed of jointsOf(character)) {
      const { joint, node } = posed;
      const hinge = hingeAxisOf(joint);
      const twistAxis = direction(joint.twist?.axis, boneAxisOf(node));
      if (joint.slide) drawRail(painter, posed, joint.slide, unit);
      if (hinge) drawDial(painter, posed, hinge, joint.limit, 2.6 * unit);
      if (!hinge && joint.coneDegrees !== undefined)
        drawCone(painter, posed, twistAxis, joint.coneDegrees, 1.3 * unit);
      if (!hinge && joint.twist) drawDial(painter, posed, twistAxis, joint.twist, unit);
    }
  },
};
