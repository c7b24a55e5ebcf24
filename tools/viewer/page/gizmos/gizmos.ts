// Every kind of gizmo, with its style.
import type { Character, World } from '../model/world';
import { el } from '../panels/dom';
import type { Stage } from '../scene/stage';
import { LINKS, REACH } from './chains';
import { CONTACTS } from './contacts';
import { HITBOXES, SHOTS } from './hitboxes';
import { AXES, LIMITS } from './joints';
import type { Subject } from './kind';
import { MUZZLES } from './muzzles';
import { type Label, Pen, type Style } from './pen';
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

export class Gizmos {
  readonly ghost: Style = { shown: true, colour: '#8fb8ff', size: 1 };
  private readonly pens = new Map(
    KINDS.map((kind) => [kind, new Pen({ shown: true, colour: kind.colour, size: 1 }, kind.width)]),
  );
  private readonly layer = el('div', { className: 'labels' });
  private labels: Label[] = [];

  constructor(
    private readonly stage: Stage,
    overlay: HTMLElement,
  ) {
    for (const pen of this.pens.values()) stage.scene.add(pen.group);
    overlay.append(this.layer);
  }

  get styles(): [title: string, style: Style][] {
    return [
      ['Uncorrected pose', this.ghost],
      ...[...this.pens].map(([kind, pen]): [string, Style] => [kind.title, pen.style]),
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
    for (const [kind, pen] of this.pens) {
      const subject = (character: Character): Subject => ({
        world,
        character,
        unit: 0.05 * character.size * pen.style.size,
      });
      pen.begin();
      for (const character of pen.style.shown ? characters : []) {
        pen.labels = [];
        kind.draw?.(pen, subject(character));
        if (character !== chosen) continue;
        kind.drawOnce?.(pen, subject(character));
        this.labels.push(...pen.labels);
      }
      pen.end();
    }
  }

  pinLabels(): void {
    this.layer.replaceChildren(
      ...this.labels.map(({ text, point, colour }) => {
        const element = el('span', {}, text);
        element.style.color = colour;
        this.stage.pin(element, point);
        return element;
      }),
    );
  }
}
