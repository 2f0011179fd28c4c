// Bounds the guard's work by counting it. A clock would give another verdict on a busy machine.
import { folded } from "../event/names.ts";
import { hasNeedles } from "../event/needles.ts";
import type { Regex } from "./regex.ts";
import { type Accepts, searchStepwise } from "./stepwise.ts";

/** About half a second of one core. */
const STEPS = 3e7;
/** What starting a search costs, with writing out the text for it. */
const STEPS_PER_SEARCH = 100;
/** The built-in engine cannot be stopped, so it gets only searches whose worst cases add up to less than this. */
const UNCOUNTED_STEPS = 2e7;
/** A search whose worst case is below this many steps a character is no slower there than it would be stepwise. */
const NEARLY_LINEAR = 64;

const compiledRegexes = new WeakMap<Regex, RegExp>();

let latest = { text: "", haystack: "" };

/** Many regexes are tried on one text in a row, such as a call's output, so it is folded only once. */
function haystackOf(text: string): string {
  if (text !== latest.text) latest = { text, haystack: folded(text) };
  return latest.haystack;
}

export class Budget {
  #uncounted = UNCOUNTED_STEPS;
  /** The last text in which each regex had no match. A rule asks about a call's output once for each of its commands. */
  #misses = new Map<Regex, string>();

  constructor(private steps = STEPS, private whole?: Budget) {}

  /** A budget for one of many rules. It has half of what is left, so a rule that cannot be decided starves no other. */
  share(): Budget {
    return new Budget(this.steps / 2, this);
  }

  /** Throws a RangeError once the steps are used up. */
  spend(steps: number): void {
    if (steps > this.steps) throw new RangeError("The search takes too many steps");
    this.steps -= steps;
    this.whole?.spend(steps);
  }

  /** Whether `regex` has a match in `text` that `accepts` takes. */
  search(regex: Regex, text: string, accepts?: Accepts): boolean {
    if (this.#misses.get(regex) === text) return false;
    const found = this.#search(regex, text, accepts ?? (() => true));
    if (!found && !accepts) this.#misses.set(regex, text);
    return found;
  }

  #search(regex: Regex, text: string, accepts: Accepts): boolean {
    this.spend(STEPS_PER_SEARCH + text.length / 8);
    if (regex.needles && !hasNeedles(haystackOf(text), regex.needles)) return false;
    const worst = regex.exponent > 0 ? regex.factor * text.length ** regex.exponent : Infinity;
    if (worst > NEARLY_LINEAR * text.length) {
      const pool = this.whole ?? this;
      if (worst > pool.#uncounted) return searchStepwise(regex, text, accepts, (steps) => this.spend(steps));
      pool.#uncounted -= worst;
    }
    let compiled = compiledRegexes.get(regex);
    if (!compiled) compiledRegexes.set(regex, compiled = new RegExp(regex.source, `${regex.flags}g`));
    compiled.lastIndex = 0;
    for (let match = compiled.exec(text); match; match = compiled.exec(text)) {
      if (accepts(match.index, match[0])) return true;
      compiled.lastIndex = match.index + 1;
    }
    return false;
  }
}

/** Every limit of size, nesting and steps is a RangeError, as is an overflow of the stack. */
export function withinLimits<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
