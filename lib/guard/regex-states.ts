// A rule's regular expression as a graph of states. Its syntax was checked when the rule was loaded.
import type { Regex } from "./regex.ts";

export type State =
  /** One character, or with `step` 0 an assertion such as `\b`. The built-in engine tests it. */
  | { is: "atom"; regex: RegExp; step: -1 | 0 | 1; next: State }
  | { is: "fork"; first: State; second: State }
  | { is: "look"; body: State; negated: boolean; next: State }
  /** One end of a group that a backreference names. */
  | { is: "edge"; group: string; next: State }
  | { is: "backreference"; group: string; backward: boolean; ignoresCase: boolean; next: State }
  | { is: "match" };

/** Builds the states of a part of the pattern, given what follows it. A lookbehind is read backward. */
type Part = (next: State, backward: boolean) => State;

const MATCH: State = { is: "match" };
/** A counted repeat is written out, so `(a{999}){999}` would be a million states. */
const MAX_PARTS = 100_000;
const TOKEN = new RegExp(
  [
    String.raw`\\(?:u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[A-Za-z]|k<[^>]+>|0[0-7]{0,2}|[^])`,
    String.raw`\[(?:\\[^]|[^\]\\])*\]`,
    String.raw`\((?:\?(?:<?[=!]|<[^>]+>|[ims]*-?[ims]*:))?`,
    String.raw`(?:[*+?]|\{\d+,?\d*\})\??`,
    "[^]",
  ].join("|"),
  "g",
);

export function statesOf({ source, flags }: Regex): State {
  const tokens = (source.match(TOKEN) ?? []).reverse();
  let parts = 0;

  function alternatives(flags: string): Part {
    let sequence: Part[] = [];
    const choices = [sequence];
    for (let token = tokens.pop(); token !== undefined && token !== ")"; token = tokens.pop()) {
      if (token === "|") choices.push(sequence = []);
      else if (/^[*+?]|^\{\d/.test(token)) sequence.push(repeat(sequence.pop() as Part, token));
      else sequence.push(token.startsWith("(") ? group(token, flags) : atom(token, flags));
    }
    return (next, backward) =>
      choices.map((parts) => (backward ? parts : parts.toReversed()).reduce((next, part) => part(next, backward), next))
        .reduceRight((second, first) => ({ is: "fork", first, second }));
  }

  function group(opening: string, outer: string): Part {
    const [, on = "", off = ""] = /^\(\?(\w*)-?(\w*):/.exec(opening) ?? [];
    const body = alternatives([...new Set(outer + on)].filter((flag) => !off.includes(flag)).join(""));
    if (/[=!]$/.test(opening)) {
      return (next) => ({ is: "look", body: body(MATCH, opening.includes("<")), negated: opening.endsWith("!"), next });
    }
    const group = opening.slice(3, -1);
    if (!opening.endsWith(">") || !source.includes(`\\k<${group}>`)) return body;
    return (next, backward) => ({ is: "edge", group, next: body({ is: "edge", group, next }, backward) });
  }

  function repeat(part: Part, quantifier: string): Part {
    const [, sign, low, comma, high, lazy] = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})(\??)$/.exec(quantifier) ?? [];
    const least = sign ? Number(sign === "+") : Number(low);
    const most = sign === "?" ? 1 : sign || (comma && !high) ? Infinity : Number(high || low);
    return (next, backward) => {
      if ((parts += most < Infinity ? most : least) > MAX_PARTS) throw new RangeError("The pattern repeats too much");
      const optional = (then?: State): State => {
        const fork: State = { is: "fork", first: next, second: next };
        fork[lazy ? "second" : "first"] = part(then ?? fork, backward);
        return fork;
      };
      let state = most === Infinity ? optional() : next;
      for (let count = least; count < most && most < Infinity; count++) state = optional(state);
      for (let count = 0; count < least; count++) state = part(state, backward);
      return state;
    };
  }

  return alternatives(flags)(MATCH, false);
}

function atom(token: string, flags: string): Part {
  if (token.startsWith("\\k<")) {
    const group = token.slice(3, -1);
    return (next, backward) => ({ is: "backreference", group, backward, ignoresCase: flags.includes("i"), next });
  }
  const regex = new RegExp(token, `${flags}y`);
  const asserts = /^(?:[$^]|\\[bB])$/.test(token);
  return (next, backward) => ({ is: "atom", regex, step: asserts ? 0 : backward ? -1 : 1, next });
}
