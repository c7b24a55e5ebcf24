// The rig that a click on "Limb", "Chain", "Look-at" or "Aim" adds to.
import type { Rig, Solver } from 'sinew/v1';
import { chainRoot, limbJoints } from './auto_root';
import { type Node, Skeleton } from './skeleton';

export type SolverKind = 'limb' | 'chain' | 'lookAt' | 'aim';

export interface Added {
  set: number;
  slots: string[];
}

export function unusedName(wanted: string, taken: (string | undefined)[]): string {
  let name = wanted;
  for (let n = 2; taken.includes(name); ++n) name = `${wanted} ${n}`;
  return name;
}

function makeSolver(
  rig: Rig,
  kind: SolverKind,
  skeleton: Skeleton,
  root: Node | undefined,
  tip: Node,
  target: string,
): Solver {
  if (kind === 'limb') {
    const [first, mid] = root ? [root] : limbJoints(rig, skeleton, tip);
    const pole = `${target} pole`;
    return { limb: { root: first?.name, mid: mid?.name, tip: tip.name, target, pole } };
  }
  if (kind === 'chain')
    return {
      chain: { root: (root ?? chainRoot(rig, skeleton, tip))?.name, tip: tip.name, target },
    };

  // Whatever a bone's own axes are, at rest it faces the way that the character does.
  const [x, y, z] = skeleton.forward
    .clone()
    .transformDirection(tip.restFrame.clone().invert())
    .toArray()
    .map((n) => Number(n.toFixed(4)));
  const neck = kind === 'lookAt' && tip.parent?.children.length === 1 ? tip.parent : undefined;
  return { [kind]: { root: (root ?? neck)?.name, tip: tip.name, target, axis: { x, y, z } } };
}

/** Appends a set with one solver and slots of its own. */
export function addSolver(
  rig: Rig,
  kind: SolverKind,
  rootName: string,
  tipName: string,
  slots: string[],
): Added {
  const skeleton = Skeleton.of({ ...rig });
  const tip = skeleton.find(tipName);
  if (!tip) throw new Error('choose a tip bone first');
  const sets = (rig.sets ??= []);
  const target = unusedName(`${tip.name} target`, slots);
  const solver = makeSolver(rig, kind, skeleton, skeleton.find(rootName), tip, target);
  const name = unusedName(
    `${tip.name} ${kind === 'lookAt' ? 'look-at' : kind}`,
    sets.map((set) => set.name),
  );
  return { set: sets.push({ name, solvers: [solver] }) - 1, slots: [target] };
}
