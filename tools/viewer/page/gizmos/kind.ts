import type { Character, World } from '../model/world';
import type { GizmoPainter } from './painter';

export interface Subject {
  world: World;
  character: Character;
  /** The length of a small mark: it follows the character's size and the kind's. */
  unit: number;
}

/** A kind of gizmo. gizmos.ts lists them. */
export interface Kind {
  title: string;
  colour: string;
  /** Of its lines, in pixels. */
  width: number;
  /** For each character that has gizmos. */
  draw?(painter: GizmoPainter, subject: Subject): void;
  /** For the scene as a whole. The subject is the chosen character. */
  drawOnce?(painter: GizmoPainter, subject: Subject): void;
}
