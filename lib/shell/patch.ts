/** A line that names a file in the patches of `apply_patch`. */
export const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\r?$/gm;
