// A three-way merge of JSON, which carries unsaved edits over to a file that has changed under them.

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** The order of fields does not count, and nor does a field that is undefined. */
export function isEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((item, i) => isEqual(item, b[i]));
  if (!isFields(a) || !isFields(b)) return false;
  return Object.keys({ ...a, ...b }).every((key) => isEqual(a[key], b[key]));
}

/** A list's items by their names or bones, if each has one of its own. */
function byName(list: unknown = []): Map<string, unknown> | undefined {
  if (!Array.isArray(list)) return undefined;
  const items = new Map<string, unknown>();
  for (const item of list as unknown[]) {
    const name = isFields(item) ? (item.name ?? item.bone) : undefined;
    if (typeof name !== 'string' || items.has(name)) return undefined;
    items.set(name, item);
  }
  return items;
}

const byKey = (fields: unknown = {}): Map<string, unknown> | undefined =>
  isFields(fields) ? new Map(Object.entries(fields)) : undefined;

/**
 * `theirs`, with the changes that lead from `base` to `ours`. Where both changed one thing, ours
 * wins, and its path is added to `conflicts`.
 */
export function merge<T>(base: T, ours: T, theirs: T, conflicts: string[] = [], path = ''): T {
  if (isEqual(base, ours) || isEqual(ours, theirs)) return theirs;
  if (isEqual(base, theirs)) return ours;
  const isList = Array.isArray(ours);
  const [before, left, right] = [base, ours, theirs].map((side) => (isList ? byName : byKey)(side));
  if (!before || !left || !right || ours === undefined || theirs === undefined) {
    conflicts.push(path);
    return ours;
  }
  const entries = [...new Set([...right.keys(), ...left.keys()])]
    .map((key) => {
      const place = isList ? `${path}["${key}"]` : `${path}${path && '.'}${key}`;
      return [
        key,
        merge(before.get(key), left.get(key), right.get(key), conflicts, place),
      ] as const;
    })
    .filter(([, value]) => value !== undefined);
  return (isList ? entries.map(([, item]) => item) : Object.fromEntries(entries)) as T;
}
