// The skeleton as a list to point at and choose from.
import { type Skeleton, ancestorsOf } from '../model/skeleton';
import { el, fill } from './dom';

export class BoneTree {
  chosen = '';
  private hovered = '';
  private skeleton: Skeleton | undefined;

  constructor(
    private readonly host: HTMLElement,
    private readonly pointed: () => void,
    private readonly chose: () => void,
  ) {}

  /** The bone to light up. */
  get lit(): string {
    return this.hovered || this.chosen;
  }

  update(skeleton: Skeleton | undefined): void {
    if (skeleton === this.skeleton) return;
    this.skeleton = skeleton;
    const hover = (name: string): void => {
      this.hovered = name;
      this.pointed();
    };
    fill(
      this.host,
      ...(skeleton?.nodes ?? []).map((node) => {
        const item = el(
          'button',
          {
            role: 'treeitem',
            className: node.isSocket ? 'socket' : '',
            ariaSelected: String(node.name === this.chosen),
            onpointerenter: () => hover(node.name),
            onpointerleave: () => hover(''),
            onclick: () => {
              this.chosen = node.name;
              for (const other of this.host.children) other.ariaSelected = String(other === item);
              this.chose();
            },
          },
          node.name,
        );
        item.style.paddingLeft = `${8 + 8 * Math.min(ancestorsOf(node).length, 12)}px`;
        return item;
      }),
    );
  }
}
