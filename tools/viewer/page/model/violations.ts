// A guard's findings, in words.
import type { Violation } from 'sinew/v1';

export const ruleOf = ({ rule }: Violation): string =>
  (rule ?? '').toLowerCase().replaceAll('_', ' ');

export const amountOf = ({ rule, amount = 0 }: Violation): string =>
  rule === 'JOINT' || rule === 'TURN_SPEED' ? `${amount.toFixed(1)}°` : amount.toPrecision(2);
