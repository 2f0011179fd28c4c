// The slips in names and globs that several conditions look for. Each reason goes on from "will not match".

/** Why a value can never match, or nothing if it can. */
export type Reason = string | undefined | false;

/** What is left when a name is copied out of a sentence or out of Markdown. */
const PUNCTUATION = /^[`'"(]+|(?<=\w)[.,;:!?`'")]+$/g;
/** The signs of a regular expression, where a name or a glob is expected. */
const REGEX_SIGNS = /^\^|\$$|(?:^|(?<!\*)\*)\\\.|\w\|\w|\s\|\s/;
/** A wildcard, an alternative, an anchor or a comma, where one name is expected. */
const PATTERN_SIGNS = /[\w:][*|]|[*|]\w|^\*$|\.\*|\s\|\s|\w, ?\w|^\^\w|\w\$$|\{.*,/;
/** In JSON, `\b`, `\f`, `\n`, `\r` and `\t` are single characters. */
const JSON_ESCAPES = { "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t" };

/** A sentence for each of a key's values that has a reason not to match. */
export function flawsOfEach(key: string, values: readonly string[], reasonOf: (value: string) => Reason): string[] {
  return values.flatMap((value) => {
    const why = lostBackslashIn(value, "\b\f\n\r\t") ?? reasonOf(value);
    // Another spelling of what the list has already does no harm.
    const meant = why && /"([^"]*)"\??$/.exec(why)?.[1];
    const isSpare = meant && meant !== value && values.includes(meant);
    return why && !isSpare ? `The ${key} ${JSON.stringify(value)} will not match${why}` : [];
  });
}

/** The same for names, none of which may be a pattern. */
export function flawsOfNames(key: string, names: readonly string[], reasonOf?: (name: string) => Reason): string[] {
  return flawsOfEach(
    key,
    names,
    (name) => PATTERN_SIGNS.test(name) ? ": it is a name, and no pattern. For several, give a list" : reasonOf?.(name),
  );
}

export function withoutPunctuation(name: string): string {
  return name.replace(PUNCTUATION, "");
}

export function suggestion(name: string, meant: string): Reason {
  return meant !== name && `; did you mean "${meant}"?`;
}

export function flawOfVariable(name: string): Reason {
  return /\W/.test(name) && ": give the variable's name alone";
}

export function flawOfGlob(glob: string): Reason {
  if (/^!(?!\()/.test(glob)) return ': to leave something out, use "not"';
  const outsideGroups = glob.replace(/[@?*+!]\([^()]*\)/g, "");
  if (REGEX_SIGNS.test(outsideGroups)) return ": it is a glob, and no regular expression";
  if (/^\$(?!\{?HOME\b)(?:\{\w|[A-Z_]{2})/.test(glob)) {
    return ": no variable is filled in. A glob counts from the rule file's folder";
  }
  if (/\{\d\d+\.\.|\.\.\d\d+\}/.test(glob)) return ": a range takes single digits. Use classes, as in [01][0-9]";
  return /(?:\*|\.\w+), ?[\w*.]*[*/.]/.test(glob.replace(/\{.*\}/, "")) && ": for several, give a list";
}

export function lostBackslashIn(text: string, characters: string): string | undefined {
  const [, letter] = Object.entries(JSON_ESCAPES).find(([sign]) => characters.includes(sign) && text.includes(sign)) ??
    [];
  return letter && `: in JSON, "\\${letter}" is a control character. Write "\\\\${letter}"`;
}
