// What a rig can play.
import type { Rig } from 'sinew/v1';

/** The animator's states, and then the clips that are states too. */
export function statesOf({ animator, clips = [] }: Rig): string[] {
  const written = (animator?.states ?? []).map(({ name = '', clip = '' }) => name || clip);
  return [...new Set([...written, ...clips.map(({ name = '' }) => name)])];
}

/** Where blends place their clips along a parameter. */
export function blendPointsOn({ animator }: Rig, parameter: string): number[] {
  return (animator?.states ?? []).flatMap(({ blend }) =>
    (blend?.points ?? []).flatMap(({ x = 0, y = 0 }) => [
      ...(blend?.parameter === parameter ? [x] : []),
      ...(blend?.parameterY === parameter ? [y] : []),
    ]),
  );
}

/** Whether a new session moves without being told to. */
export const startsByItself = ({ animator = {} }: Rig): boolean =>
  Boolean(animator.states ?? animator.initial ?? animator.layers?.some(({ initial }) => initial));
