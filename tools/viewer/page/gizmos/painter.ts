// Lines, fans and labels of one style, drawn over everything else.
import {
  BufferGeometry,
  Color,
  DoubleSide,
  Float32BufferAttribute,
  Group,
  MathUtils,
  Mesh,
  MeshBasicMaterial,
  type Vector3,
} from 'three';
import { LineMaterial } from 'three/addons/lines/LineMaterial.js';
import { LineSegments2 } from 'three/addons/lines/LineSegments2.js';
import { LineSegmentsGeometry } from 'three/addons/lines/LineSegmentsGeometry.js';
import { along, squareTo } from '../model/geometry';

export interface Style {
  shown: boolean;
  colour: string;
  size: number;
}
export interface Label {
  text: string;
  point: Vector3;
  colour: string;
}

const DEGREES_PER_STEP = 5;
const FAULT = '#ff4d5e';

/** Points of the arc that `start`, a radius, sweeps anticlockwise about `axis`. */
export function arc(
  centre: Vector3,
  axis: Vector3,
  start: Vector3,
  from: number,
  to: number,
): Vector3[] {
  const sweep = MathUtils.clamp(to - from, -360, 360);
  const steps = Math.max(1, Math.ceil(Math.abs(sweep) / DEGREES_PER_STEP));
  return Array.from({ length: steps + 1 }, (_, i) =>
    start
      .clone()
      .applyAxisAngle(axis, MathUtils.degToRad(from + (sweep * i) / steps))
      .add(centre),
  );
}

export class GizmoPainter {
  readonly group = new Group();
  labels: Label[] = [];
  /** While it is set, the painter draws in the colour of a fault. */
  faulty = false;

  private readonly lines = new LineSegments2(
    new LineSegmentsGeometry(),
    new LineMaterial({ vertexColors: true, transparent: true, depthTest: false }),
  );
  private readonly fills = new Mesh(
    new BufferGeometry(),
    new MeshBasicMaterial({
      transparent: true,
      opacity: 0.2,
      depthTest: false,
      side: DoubleSide,
      forceSinglePass: true,
    }),
  );
  private ends: number[] = [];
  private colours: number[] = [];
  private corners: number[] = [];

  constructor(
    readonly style: Style,
    private readonly width: number,
  ) {
    this.lines.frustumCulled = this.fills.frustumCulled = false;
    this.lines.renderOrder = 2;
    this.fills.renderOrder = 1;
    this.group.add(this.lines, this.fills);
  }

  line(...points: Vector3[]): void {
    const colour = new Color(this.colour).toArray();
    points.forEach((to, i) => {
      const from = points[i - 1];
      if (!from) return;
      this.ends.push(...from, ...to);
      this.colours.push(...colour, ...colour);
    });
  }

  dashes(...points: Vector3[]): void {
    for (let i = 0; i + 1 < points.length; i += 2) this.line(...points.slice(i, i + 2));
  }

  dashedLine(from: Vector3, to: Vector3): void {
    this.dashes(...Array.from({ length: 24 }, (_, i) => from.clone().lerp(to, i / 23)));
  }

  circle(centre: Vector3, axis: Vector3, radius: number): void {
    this.line(...arc(centre, axis, squareTo(axis).multiplyScalar(radius), 0, 360));
  }

  arrow(from: Vector3, way: Vector3, length: number, head: number): void {
    const [tip, neck, side] = [
      along(from, way, length),
      along(from, way, length - head),
      squareTo(way),
    ];
    this.line(from, tip);
    for (const wing of [side, side.clone().cross(way)])
      this.line(along(neck, wing, head / 3), tip, along(neck, wing, -head / 3));
  }

  /** Tints the surface between `centre` and `rim`. */
  fan(centre: Vector3, rim: Vector3[]): void {
    rim.forEach((point, i) => this.corners.push(...centre, ...point, ...(rim[i + 1] ?? point)));
  }

  label(point: Vector3, text: string): void {
    this.labels.push({ text, point, colour: this.colour });
  }

  begin(): void {
    [this.ends, this.colours, this.corners, this.labels] = [[], [], [], []];
  }

  end(): void {
    this.lines.visible = this.ends.length > 0;
    this.fills.visible = this.corners.length > 0;
    this.lines.geometry.dispose();
    this.fills.geometry.dispose();
    if (this.lines.visible)
      this.lines.geometry = new LineSegmentsGeometry()
        .setPositions(this.ends)
        .setColors(this.colours);
    this.fills.geometry = new BufferGeometry().setAttribute(
      'position',
      new Float32BufferAttribute(this.corners, 3),
    );
    this.lines.material.linewidth = this.width * Math.sqrt(this.style.size);
    this.fills.material.color.set(this.style.colour);
  }

  private get colour(): string {
    return this.faulty ? FAULT : this.style.colour;
  }
}
