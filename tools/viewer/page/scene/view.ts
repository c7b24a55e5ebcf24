// Draws a world: its characters, their ghosts, targets and gizmos.
import { Box3, Color, MeshBasicMaterial, MeshStandardMaterial, type Vector3 } from 'three';
import type { Guide } from '../demos/guide';
import { Gizmos } from '../gizmos/gizmos';
import type { Label } from '../gizmos/painter';
import { Y, Z, along, matrix, originOf } from '../model/geometry';
import { type DragPoint, dragPointsOf } from '../model/drag_points';
import { walks } from '../model/presets';
import type { Character, World } from '../model/world';
import { drawCrossbow } from './crossbow';
import { Crowds, boundsOfCrowd, colourOfLevel } from './crowd';
import { type Palette, drawFigure, paletteOf } from './figure';
import { Handles } from './handles';
import { LabelLayout } from './label_layout';
import { Skins } from './skins';
import { Solids } from './solids';
import { type Framing, Viewport, framingOf } from './viewport';
import { Terrain } from './terrain';

/** In a larger crowd, only the chosen character has handles, gizmos and a ghost. */
const MOST_DETAILED = 8;
const CHOSEN = paletteOf(0xdcd3c4, 0x596273);
const OTHER = paletteOf(0xa9b4c4, 0x4c5566);
const LIT = new Color(0xffd23f);
const ENTITY = new Color(0xff7a45);

export interface Selection {
  character: Character | undefined;
  bone: string;
}

function paletteFor(world: World, { result }: Character, chosen: boolean): Palette {
  if (world.bands.length > 0) return { ...OTHER, body: colourOfLevel(result.level ?? 0) };
  return chosen ? CHOSEN : OTHER;
}

function captionsOf(world: World, { captions = {} }: Partial<Guide> = {}): Label[] {
  return Object.entries(captions).flatMap(([id, text]) => {
    const one = world.find(id);
    return one ? [{ text, colour: '', point: along(originOf(one.root), Y, -0.16 * one.size) }] : [];
  });
}

export class View {
  guide: Guide | undefined;
  readonly skins = new Skins();
  readonly gizmos: Gizmos;
  readonly viewport: Viewport;
  private readonly bodies = new Solids(new MeshStandardMaterial({ roughness: 0.55 }));
  private readonly ghosts = new Solids(
    new MeshBasicMaterial({ transparent: true, opacity: 0.16, depthWrite: false }),
  );
  private readonly highlight = new Solids(
    new MeshBasicMaterial({ transparent: true, opacity: 0.9, depthTest: false }),
  );
  private readonly crowds = new Crowds();
  private readonly terrain = new Terrain();
  private readonly handles: Handles;
  private followed: Vector3 | undefined;
  private points: Vector3[] = [];

  constructor(
    host: HTMLElement,
    overlay: HTMLElement,
    moved: (dragPoint: DragPoint, position: Vector3) => void,
  ) {
    this.viewport = new Viewport(host);
    this.gizmos = new Gizmos(this.viewport, overlay);
    this.handles = new Handles(this.viewport, overlay, moved);
    this.viewport.scene.add(
      this.terrain.group,
      this.skins.group,
      this.crowds.group,
      this.bodies.group,
      this.ghosts.group,
      this.highlight.group,
    );
    this.viewport.onPaint = () => {
      const layout = new LabelLayout();
      this.handles.pin(layout);
      this.gizmos.pinLabels(layout);
    };
  }

  draw(world: World, selection: Selection): void {
    for (const layer of [this.skins, this.bodies, this.ghosts, this.highlight]) layer.clear();
    this.follow(world);
    this.drawGround(world);
    this.crowds.draw(world);
    const detailed = world.characters.filter(
      (one) => world.drawnCount <= MOST_DETAILED || one === selection.character,
    );
    for (const character of world.characters)
      this.drawCharacter(
        character,
        paletteFor(world, character, character === selection.character),
        detailed.includes(character),
      );
    if (selection.character) this.lightBone(selection.character, selection.bone);

    const entities = [...world.entities.values()].map((entity) =>
      originOf(matrix(entity).premultiply(world.worldToView)),
    );
    for (const centre of entities)
      this.bodies.ball(centre, 0.028 * (selection.character?.size ?? 1), ENTITY);

    const dragPoints = new Map(
      detailed.flatMap((one) =>
        dragPointsOf(world, one).map(
          (dragPoint) => [`${one.id} ${dragPoint.kind} ${dragPoint.name}`, dragPoint] as const,
        ),
      ),
    );
    this.handles.update(dragPoints);
    this.gizmos.draw(world, detailed, selection.character, captionsOf(world, this.guide));
    this.points = [...dragPoints.values()].map((dragPoint) => dragPoint.position);
    this.viewport.requestPaint();
  }

  /** Brings `framing`, or else all of the world that was last drawn, into view. */
  frame(world: World, framing?: Framing): void {
    const [first] = world.characters;
    const size = first?.size ?? 1;
    const bones = new Box3().setFromPoints(
      world.characters.flatMap((one) => one.frames.slice(0, one.rig.bones?.length).map(originOf)),
    );
    const bounds = bones.clone().union(this.skins.bounds).union(boundsOfCrowd(world));
    if (bounds.isEmpty()) bounds.expandByPoint(Z);
    const floorLevel = Math.min(bounds.min.y, first ? originOf(first.root).y : 0);
    for (const point of this.points)
      if (bones.distanceToPoint(point) < 2 * size) bounds.expandByPoint(point);
    const nearby = bones.clone().expandByScalar(4 * size);
    for (const piece of this.terrain.bounds) if (nearby.containsBox(piece)) bounds.union(piece);
    bounds.expandByScalar(0.07 * size);
    this.viewport.frame(framing ?? framingOf(bounds, first?.forward ?? Z), floorLevel);
    this.drawGround(world);
  }

  /** The camera goes along with a lone walker. */
  private follow({ characters: [first], drawnCount }: World): void {
    const isWalker = first && drawnCount === 1 && !this.guide && walks(first.rig);
    const here = isWalker ? originOf(first.root) : undefined;
    if (here && this.followed) this.viewport.shift(here.clone().sub(this.followed));
    this.followed = here;
  }

  private drawGround(world: World): void {
    const { floor } = this.viewport;
    floor.visible = !world.ground;
    this.terrain.draw(world, floor.position, floor.scale.x);
  }

  private drawCharacter(character: Character, palette: Palette, detailed: boolean): void {
    const { skeleton, frames, root } = character;
    const scale = root.getMaxScaleOnAxis();
    const skinned = this.skins.draw(character);
    if (!skinned) drawFigure(this.bodies, skeleton, frames, palette, scale);
    if (!skinned) drawCrossbow(this.bodies, character);

    const { shown, colour, size } = this.gizmos.ghost;
    const inputFrames = detailed && shown && character.inputFrames;
    if (inputFrames)
      drawFigure(
        this.ghosts,
        skeleton,
        inputFrames,
        paletteOf(colour),
        scale * size * (skinned ? 0.5 : 0.9),
        frames,
      );
  }

  private lightBone(character: Character, name: string): void {
    const node = character.skeleton.find(name);
    if (!node) return;
    const [here, radius] = [character.positionOf(node), 0.009 * character.size];
    this.highlight.ball(here, 2 * radius, LIT);
    for (const child of node.children)
      this.highlight.rod(here, character.positionOf(child), radius, LIT);
  }
}
