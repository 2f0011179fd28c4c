// Candidate conditions for telling the trapped uses of one tool from its safe ones.
import type { Field } from "../../event/fields.ts";
import { isWord } from "../calls.ts";
import type { Hints } from "./hints.ts";
import { FAR, isUsable, pathTerms, type PerCall, sqlTerms, type Term, unique, valueTerms } from "./terms.ts";
import { BITS, DOUBT, SHARE } from "./weights.ts";

const MAX_ARGUMENTS = 150;
const NOT_EMPTY = String.raw`[^\s{}\[\]]`;

const valueText = ({ value }: Field) => typeof value === "object" ? JSON.stringify(value) : String(value);

export function toolTerms(trapped: PerCall<Field>, safe: PerCall<Field>, hints: Hints): Term[] {
  const has = (fields: readonly Field[], { path, value }: Field) =>
    fields.some((other) => other.path === path && other.value === value);
  // A named choice that all the trapped calls make, such as an action, plays the part of a subcommand.
  const job = (trapped[0] ?? []).filter((field) =>
    /^(?:action|operation|op|method|command|mode)$/.test(field.path) && isWord(valueText(field)) &&
    trapped.every((fields) => has(fields, field))
  );
  const near = safe.filter((fields) => job.every((field) => has(fields, field))).flat();
  const texts = (role: Field["role"]) => (fields: readonly Field[]) =>
    fields.filter((field) => field.role === role).map(valueText);
  const names = unique([...trapped, ...safe].flat().map(({ path }) => path)).filter(isUsable).slice(0, MAX_ARGUMENTS);
  return [
    ...sqlTerms(trapped.map(texts("data")), safe.flatMap(texts("data")), hints),
    ...pathTerms(trapped.map(texts("path")), hints),
    ...names.flatMap((name) => {
      const own = (fields: readonly Field[]) => fields.filter(({ path }) => path === name);
      return argumentTerms(name, trapped.map(own), own(safe.flat()), own(near).length > 0, hints);
    }),
  ];
}

function argumentTerms(name: string, trapped: PerCall<Field>, safe: Field[], isNear: boolean, hints: Hints): Term[] {
  const doubt = hints.doubtOfWord(name.replace(/.*\./, "")) + DOUBT.tiebreak * (name.split(".").length - 1);
  const lacking = doubt + (isNear ? DOUBT.tiebreak : FAR);
  const fields = [...trapped.flat(), ...safe];
  const absent: Term = { when: { not: { argument: name } }, bits: BITS.presence, doubt: lacking };
  // A switch that is set to false is rarely the same as one that is set to true, so its presence says nothing.
  if (fields.every(({ value }) => typeof value === "boolean")) {
    return [true, false].flatMap((equals): Term[] => [
      { when: { argument: { name, equals } }, bits: BITS.presence, doubt },
      { when: { not: { argument: { name, equals } } }, bits: BITS.lacksSetting, doubt: lacking + DOUBT.tiebreak },
    ]).concat(absent);
  }
  const scalars = (own: readonly Field[]) =>
    own.filter(({ value, role }) => typeof value !== "object" && role !== "content").map(valueText);
  return [
    { when: { argument: name }, bits: BITS.presence, doubt },
    absent,
    { when: { not: { argument: { name, matches: NOT_EMPTY } } }, bits: BITS.emptiness, doubt: lacking },
    ...safe.some(({ value }) => typeof value !== "string")
      ? [{
        when: { argument: { name, typed: '^"' } },
        bits: BITS.name,
        doubt: doubt * SHARE.argumentOfValue + hints.doubtOfWord("string"),
      }]
      : [],
    ...valueTerms(trapped.map(scalars), scalars(safe), hints, (test) => ({ argument: { name, ...test } }))
      .map((term) => ({ ...term, doubt: term.doubt + doubt * SHARE.argumentOfValue })),
  ];
}
