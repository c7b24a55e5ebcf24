// Every kind of gizmo, with its style.
import type { Character, World } from '../model/world';
import { el } from '../panels/dom';
import type { LabelLayout } from '../scene/label_layout';
import type { Viewport } from '../scene/viewport';
import { LINKS, REACH } from './chains';
import { CONTACTS } from './contacts';
import { HITBOXES, SHOTS } from './hitboxes';
import { AXES, LIMITS } from './joints';
import type { Subject } from './kind';
import { MUZZLES } from './muzzles';
import { type Label, GizmoPainter, type Style } from './painter';
import { SHAPES } from './shapes';
import { PLUMB_LINES, RANGES, RAYS } from './sight';
import { VIOLATIONS } from './violations';

const KINDS = [
  LINKS,
  AXES,
  LIMITS,
  REACH,
  RANGES,
  RAYS,
  MUZZLES,
  PLUMB_LINES,
  CONTACTS,
  VIOLATIONS,
  HITBOXES,
  SHOTS,
  SHAPES,
];

/** In pixels from its point, as style.css has them. */
const [LABEL_LEFT, LABEL_TOP] = [5, -16];

export class Gizmos {
  readonly ghost: Style = { shown: true, colour: '#8fb8ff', size: 1 };
  private readonly painters = new Map(
    KINDS.map((kind) => [
      kind,
      new GizmoPainter({ shown: true, colour: kind.colour, size: 1 }, kind.width),
    ]),
  );
  private readonly layer = el('div', { className: 'labels' });
  private labels: Label[] = [];

  constructor(
    private readonly viewport: Viewport,
    overlay: HTMLElement,
  ) {
    for (const painter of this.painters.values()) viewport.scene.add(painter.group);
    overlay.append(this.layer);
  }

  get styles(): [title: string, style: Style][] {
    return [
      ['Uncorrected pose', this.ghost],
      ...[...this.painters].map(([kind, painter]): [string, Style] => [kind.title, painter.style]),
    ];
  }

  /** Only `chosen` gets labels, beside the `captions`. */
  draw(
    world: World,
    characters: Character[],
    chosen: Character | undefined,
    captions: Label[],
  ): void {
    this.labels = [...captions];
    for (const [kind, painter] of this.painters) {
      const subject = (character: Character): Subject => ({
        world,
        character,
        unit: 0.05 * character.size * painter.style.size,
      });
      painter.begin();
      for (const character of painter.style.shown ? characters : []) {
        painter.labels = [];
        kind.draw?.(painter, subject(character));
        if (character !== chosen) continue;
        kind.drawOnce?.(painter, subject(character));
        this.labels.push(...painter.labels);
      }
      painter.end();
    }
  }

  pinLabels(layout: LabelLayout): void {
    this.layer.replaceChildren(
      ...this.labels.map(({ text, point, colour }) => {
        const element = el('span', {}, text);
        element.style.color = colour;
        const { x, y } = this.viewport.pin(element, point);
        element.style.marginTop = `${LABEL_TOP + layout.place(text, x + LABEL_LEFT, y + LABEL_TOP)}px`;
        return element;
      }),
    );
  }
}
