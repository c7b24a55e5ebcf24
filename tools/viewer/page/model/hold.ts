// Why a set's weight is 0: what its processor needs, and what is so instead.
import type { SessionUpdate, SetDiagnostics, WeightProcessor } from 'sinew/v1';
import type { Character } from './world';

const PLAIN_CAUSES = new Map([
  ['inactive', 'it is switched off'],
  ['set weight', 'its own weight is 0'],
  ['global weight', "the session's global weight is 0"],
  ['level of detail', 'the session is past its level of detail'],
]);

function whatIsSo(
  processor: WeightProcessor,
  { controller = {}, parameters }: SessionUpdate,
): string {
  const part = (['state', 'mode', 'stance'] as const).find((key) => processor[key]);
  if (part)
    return controller[part] ? `the ${part} is "${controller[part]}"` : `there is no ${part}`;
  const parameter = processor.parameter?.name ?? processor.compare?.parameter;
  const value = parameter && parameters?.[parameter];
  return typeof value === 'number' ? `${parameter} is ${value}` : 'that does not hold';
}

/** Empty while the weight of the character's set `index` is above 0. */
export function whyHeld(
  { rig, inputs }: Pick<Character, 'rig' | 'inputs'>,
  index: number,
  { heldBy, processors = [] }: SetDiagnostics,
): string {
  if (!heldBy) return '';
  const holder = processors.findIndex(({ name, running }) => name === heldBy && running === 0);
  if (holder < 0) return `Held at zero: ${PLAIN_CAUSES.get(heldBy) ?? heldBy}.`;
  const settings = rig.sets?.[index]?.processors?.[holder] ?? {};
  return `Held at zero: it needs "${processors[holder]?.label}", but ${whatIsSo(settings, inputs)}.`;
}
