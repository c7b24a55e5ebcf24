// A guard's findings, in words.
import type { Violation } from 'sinew/v1';

export const ruleOf = ({ rule }: Violation): string =>
  (rule ?? '').toLowerCase().replaceAll('_', ' ');

const IN_DEGREES = ['JOINT', 'TURN_SPEED', 'LEAN', 'TWIST', 'SPIN'];

export const amountOf = ({ rule, amount = 0 }: Violation): string =>
  IN_DEGREES.includes(rule ?? '') ? `${amount.toFixed(1)}°` : amount.toPrecision(2);
