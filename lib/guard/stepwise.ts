// Searches for a regular expression one counted step at a time. It backtracks in the same order as the built-in engine,
// but never tries one choice twice at one place, so even `(a+)+b` takes steps in proportion to the text.
import type { Regex } from "./regex.ts";
import { type State, statesOf } from "./regex-states.ts";

export type Accepts = (start: number, match: string) => boolean;

/** For each group that a backreference names, the last two places at which one of its ends was passed. */
type Edges = Readonly<Record<string, readonly number[]>>;

/** A choice that depends on groups is remembered by a text, which is this much slower than by a place alone. */
const STEPS_WITH_GROUPS = 100;
const NO_EDGES: Edges = {};
const graphs = new WeakMap<Regex, State>();

export function searchStepwise(regex: Regex, text: string, accepts: Accepts, spend: (steps: number) => void): boolean {
  let entry = graphs.get(regex);
  if (!entry) graphs.set(regex, entry = statesOf(regex));
  const walker = new Walker(entry, text, spend);
  for (let start = 0; start <= text.length; start++) {
    const found = walker.walk(start, NO_EDGES);
    if (found && accepts(start, text.slice(start, found.at))) return true;
  }
  return false;
}

/** Walks one graph over one text: that of the whole pattern, or of a lookaround in it. */
class Walker {
  /** For each fork and place, the round in which it was last tried. */
  readonly #tried = new Map<State, Uint32Array>();
  readonly #triedWithGroups = new Map<State, Set<string>>();
  readonly #lookarounds = new Map<State, Walker>();
  /** A match starts a new round, since the choices on its way were tried and did not fail. */
  #round = 1;

  constructor(private entry: State, private text: string, private spend: (steps: number) => void) {}

  walk(at: number, edges: Edges): { at: number; edges: Edges } | undefined {
    const untried: [State, number, Edges][] = [];
    let state: State | undefined = this.entry;
    while (true) {
      if (!state) {
        const choice = untried.pop();
        if (!choice) return undefined;
        [state, at, edges] = choice;
      }
      this.spend(1);
      switch (state.is) {
        case "match":
          this.#round++;
          return { at, edges };
        case "atom": {
          state.regex.lastIndex = Math.min(at, at + state.step);
          at += state.step;
          state = at >= 0 && state.regex.test(this.text) ? state.next : undefined;
          break;
        }
        case "fork":
          if (this.#visit(state, at, edges) === "again") state = undefined;
          else {
            untried.push([state.second, at, edges]);
            state = state.first;
          }
          break;
        case "look": {
          const walker: Walker = this.#lookarounds.get(state) ?? new Walker(state.body, this.text, this.spend);
          this.#lookarounds.set(state, walker);
          const found = walker.walk(at, edges);
          edges = found?.edges ?? edges;
          state = (found === undefined) === state.negated ? state.next : undefined;
          break;
        }
        case "edge":
          edges = { ...edges, [state.group]: [at, edges[state.group]?.[0] ?? at] };
          state = state.next;
          break;
        case "backreference": {
          const [one = 0, other = 0] = edges[state.group] ?? [];
          const end = at + Math.abs(one - other) * (state.backward ? -1 : 1);
          this.spend(Math.abs(one - other) / 8);
          const [wanted, given] = [this.text.substring(one, other), this.text.substring(at, end)];
          const same: boolean = state.ignoresCase ? wanted.toLowerCase() === given.toLowerCase() : wanted === given;
          [state, at] = [same ? state.next : undefined, end];
        }
      }
    }
  }

  /** Notes that a fork is being tried at a place, and says whether it has been before in this round. */
  #visit(fork: State, at: number, edges: Edges): "first" | "again" {
    if (edges !== NO_EDGES) {
      this.spend(STEPS_WITH_GROUPS);
      const keys = this.#triedWithGroups.get(fork) ?? new Set();
      const known = keys.size;
      this.#triedWithGroups.set(fork, keys.add(`${this.#round} ${at} ${JSON.stringify(edges)}`));
      return keys.size > known ? "first" : "again";
    }
    let rounds = this.#tried.get(fork);
    if (!rounds) {
      this.spend(this.text.length / 2);
      this.#tried.set(fork, rounds = new Uint32Array(this.text.length + 1));
    }
    if (rounds[at] === this.#round) return "again";
    rounds[at] = this.#round;
    return "first";
  }
}
