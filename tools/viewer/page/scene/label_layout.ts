// Moves the overlay's texts up or down, so that none covers a handle or another text.

/** In pixels. */
export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

const HEIGHT = 15;
/** Near enough, and far cheaper than asking the browser. */
const LETTER_WIDTH = 6.5;
const MOST_LINES = 6;

const overlap = (a: Box, b: Box): boolean =>
  a.left < b.left + b.width &&
  b.left < a.left + a.width &&
  a.top < b.top + b.height &&
  b.top < a.top + a.height;

export class LabelLayout {
  private readonly taken: Box[] = [];

  reserve(box: Box): void {
    this.taken.push(box);
  }

  /** How far down a text must go from where it wants its top left corner. */
  place(text: string, left: number, top: number): number {
    const at = (shift: number): Box => ({
      left,
      top: top + shift,
      width: LETTER_WIDTH * text.length + 8,
      height: HEIGHT,
    });
    const shifts = Array.from({ length: MOST_LINES + 1 }, (_, n) => [n * HEIGHT, -n * HEIGHT]);
    const shift = shifts.flat().find((by) => !this.taken.some((box) => overlap(box, at(by)))) ?? 0;
    this.reserve(at(shift));
    return shift;
  }
}
