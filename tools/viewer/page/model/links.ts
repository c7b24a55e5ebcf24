// Which bones a rig's solvers name. It reads faulty solvers too, as they are written.
import type { Chain, Joint, Limb, Rig, Solver, WeaponAim } from 'sinew/v1';
import type { Vector3 } from 'three';
import { Z, direction } from './geometry';
import { expandRoles } from './roles';
import { type Node, Skeleton, ancestorsOf } from './skeleton';

export interface Link {
  node: Node;
  joint: Joint;
  /** It is not above the link that follows it, or not above the tip. */
  misplaced: boolean;
}

export interface Linkage {
  links: Link[];
  tip: Node;
  target: string | undefined;
  pole: string | undefined;
  /** For a solver that points rather than reaches: the tip's axis. */
  ray: Vector3 | undefined;
}

function fromRoot(skeleton: Skeleton, root: string | undefined, tip: Node): Node[] {
  const [first, ancestors] = [skeleton.find(root), ancestorsOf(tip)];
  if (!first) return ancestors;
  return ancestors.includes(first) ? ancestors.slice(ancestors.indexOf(first)) : [first];
}

function chainNodes(skeleton: Skeleton, chain: Chain, tip: Node): Node[] {
  const listed = (chain.joints ?? []).flatMap(({ bone }) => skeleton.find(bone) ?? []);
  if (chain.bonesAboveTip) return ancestorsOf(tip).slice(-chain.bonesAboveTip);
  if (!chain.root && listed.length > 0) return listed;
  const span = fromRoot(skeleton, chain.root, tip);
  return [...span, ...listed.filter((node) => !span.includes(node))];
}

function toLinks(rig: Rig, nodes: Node[], tip: Node, own: Joint[] = []): Link[] {
  const aboveTip = ancestorsOf(tip);
  return nodes.map((node, i) => {
    const entries = [
      ...own.filter((joint) => Object.keys(joint).length > 1),
      ...(rig.joints ?? []),
    ];
    const next = nodes.slice(i + 1).find((other) => aboveTip.includes(other)) ?? tip;
    return {
      node,
      joint: entries.find(({ bone }) => bone === node.name) ?? {},
      misplaced: !ancestorsOf(next).includes(node),
    };
  });
}

function linkagesOfSolver(rig: Rig, { limb, chain, lookAt, aim }: Solver): Linkage[] {
  const skeleton = Skeleton.of(rig);
  const ends: Pick<Limb, 'root' | 'tip' | 'target'>[] = chain?.tips?.map(({ bone, target }) => ({
    tip: bone,
    target,
  })) ?? [limb ?? chain ?? lookAt ?? aim ?? {}];
  return ends.flatMap(({ root, tip: name, target }): Linkage[] => {
    const tip = skeleton.find(name);
    if (!tip) return [];
    const pointer = lookAt ?? aim;
    if (!pointer) {
      const nodes = chain ? chainNodes(skeleton, chain, tip) : fromRoot(skeleton, root, tip);
      return [
        {
          links: toLinks(rig, nodes, tip, chain?.joints),
          tip,
          target,
          pole: limb?.pole ?? chain?.bendToward,
          ray: undefined,
        },
      ];
    }
    const links = root && root !== name ? toLinks(rig, fromRoot(skeleton, root, tip), tip) : [];
    links.push(...toLinks(rig, [tip], tip).map((link) => ({ ...link, misplaced: false })));
    return [
      {
        links,
        tip: skeleton.find(aim?.socket) ?? tip,
        target,
        pole: undefined,
        ray: direction(pointer.axis, Z),
      },
    ];
  });
}

export const weaponAimsOf = ({ sets = [] }: Rig): WeaponAim[] =>
  sets.flatMap(({ solvers = [] }) => solvers.flatMap(({ weaponAim }) => weaponAim ?? []));

const cache = new WeakMap<Rig, Linkage[]>();

export function linkagesOf(rig: Rig): Linkage[] {
  const linkages =
    cache.get(rig) ??
    (rig.sets ?? [])
      .flatMap((set) => set.solvers ?? [])
      .flatMap((solver) => expandRoles(rig, solver))
      .flatMap((solver) => linkagesOfSolver(rig, solver));
  cache.set(rig, linkages);
  return linkages;
}
