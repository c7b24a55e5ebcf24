// When a save must ask first. It may replace only what the page has itself read or written, and
// only with something that works and that drops no change of anybody else's.

export interface Save {
  path: string;
  /** Of what the file holds now; empty if there is none. */
  fingerprint: string;
  /** What is being saved was opened from this very file. */
  isOwnFile: boolean;
  /** The file's fingerprints when what is being saved was read from it, or written to it. */
  known: (string | undefined)[];
  conflicts: string[];
  passesCheck: boolean;
}

/** Empty if there is nothing to ask. */
export function questionBefore(save: Save): string {
  const { path, fingerprint, isOwnFile, known, conflicts, passesCheck } = save;
  if (!fingerprint) return '';
  const reasons = [
    !known.includes(fingerprint) &&
      (isOwnFile
        ? `${path} has changed, and the page does not have those changes.`
        : `${path} holds other work than what is shown here.`),
    isOwnFile &&
      conflicts.length > 0 &&
      `${conflicts.join(', ')} changed both in the file and here, and the file's would be lost.`,
    !passesCheck && 'The rig fails its check.',
  ].filter(Boolean);
  return reasons.length > 0 ? `${reasons.join(' ')} Replace ${path}?` : '';
}
