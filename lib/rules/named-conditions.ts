// A rule file names conditions under "conditions", and its rules refer to them with "use". Each use is replaced as the
// file is read. So a name means nothing outside its file, and no override, pinned copy or other layer can redefine it.
import type { Problem } from "../sys/errors.ts";
import type { JsonDocument, JsonPath } from "../sys/jsonc.ts";
import { didYouMeanClause } from "../sys/nearest.ts";
import { isRecord, listOf, recordOf } from "../sys/values.ts";
import { isOwnKey } from "./keys.ts";
import { NESTING_KEYS } from "./schema.ts";

type Locate = JsonDocument["locate"];

/** A rule or a condition as it is written, not yet checked. */
interface Written {
  value: unknown;
  locate: Locate;
}

export interface Expanded extends Written {
  /** Why its names could not be replaced. `value` is then as it was written. */
  fault?: Problem;
}

/** Names that use each other can double a condition at each step. So what they add is limited, in characters of JSON. */
const [MAX_PER_RULE, MAX_PER_FILE] = [100_000, 10_000_000];

export class NamedConditions {
  readonly problems: Problem[] = [];
  readonly #own = new Map<string, Written>();
  #added = 0;

  /** @param outer For a file in `traps.d`, the names of the rule file that the folder belongs to. */
  constructor(conditions?: unknown, locate: Locate = () => "", private outer?: NamedConditions) {
    const complain = (path: JsonPath, what: string) =>
      this.problems.push({
        at: locate(["conditions", ...path]),
        message: `${what} has no effect. Write "conditions": {"NAME": {"program": "git"}}`,
      });
    if (conditions !== undefined && !isRecord(conditions)) complain([], 'The key "conditions"');
    for (const [name, value] of Object.entries(recordOf(conditions))) {
      if (isRecord(value) && Object.keys(value).length > 0) {
        this.#own.set(name, { value, locate: (path) => locate(["conditions", name, ...path]) });
      } else if (!isOwnKey(name)) complain([name], `The named condition "${name}"`);
    }
  }

  /** The rule with each name in its `when` replaced. Its `locate` follows a field back to where that was written. */
  expand(rule: Written): Expanded {
    if (!isRecord(rule.value)) return rule;
    const expansion: Expansion = { sources: new WeakMap(), using: [], added: 0 };
    try {
      const when = this.#expand(inside(rule, "when"), expansion);
      if (expansion.added === 0) return rule;
      const value = { ...rule.value, when };
      return { value, locate: (path) => locateThrough(expansion, { ...rule, value }, path) };
    } catch (error) {
      if (error instanceof UseFault) return { ...rule, fault: { at: error.at, message: error.message } };
      if (!(error instanceof RangeError)) throw error;
      return { ...rule, fault: { at: rule.locate([]), message: "It is nested too deeply" } };
    }
  }

  #expand(written: Written, expansion: Expansion): unknown {
    const { value } = written;
    if (Array.isArray(value)) return value.map((_, index) => this.#expand(inside(written, index), expansion));
    return isRecord(value) ? joined(this.#fieldsOf(written, expansion), expansion) : value;
  }

  /** A condition's own keys, and then those of each condition that it uses. */
  #fieldsOf(condition: Written, expansion: Expansion): Field[][] {
    const own = Object.keys(recordOf(condition.value)).filter((key) => key !== "use").map((key) => {
      const field = inside(condition, key);
      return { ...field, key, value: NESTING_KEYS.includes(key) ? this.#expand(field, expansion) : field.value };
    });
    const use = inside(condition, "use");
    if (use.value === undefined) return [own];
    const names = listOf(use.value);
    if (names.length === 0 || !names.every((name) => typeof name === "string")) {
      throw new UseFault(use, '"use" takes the name of a condition, or a list of names');
    }
    return [own, ...names.flatMap((name) => this.#fieldsNamed(name, use, expansion))];
  }

  #fieldsNamed(name: string, use: Written, expansion: Expansion): Field[][] {
    const { outer } = this;
    const named = this.#own.get(name);
    if (!named && outer && outer.#own.has(name)) return outer.#fieldsNamed(name, use, expansion);
    if (!named) {
      const advice = didYouMeanClause(name, [...this.#own.keys(), ...outer ? outer.#own.keys() : []]) ||
        '. A name holds only in the rule file that has it under "conditions"';
      throw new UseFault(use, `No condition is named "${name}"${advice}`);
    }
    const { using } = expansion;
    const start = using.findIndex((other) => other.named === named);
    if (start >= 0) {
      const circle = [...using.slice(start), { name }].map(({ name }) => `"${name}"`).join(" uses ");
      throw new UseFault(use, `Its named conditions go in a circle: ${circle}`);
    }
    const { length } = JSON.stringify(named.value);
    expansion.added += length;
    this.#added += length;
    if (expansion.added > MAX_PER_RULE || this.#added > MAX_PER_FILE) {
      const limit = expansion.added > MAX_PER_RULE
        ? `${MAX_PER_RULE} characters`
        : `${MAX_PER_FILE} for the whole file`;
      throw new UseFault(use, `Written out, its named conditions are over the limit of ${limit}`);
    }
    using.push({ name, named });
    const fields = this.#fieldsOf(named, expansion);
    using.pop();
    return fields;
  }
}

class UseFault extends Error {
  readonly at: string;

  constructor(use: Written, message: string) {
    super(message);
    this.at = use.locate([]);
  }
}

interface Field extends Written {
  key: string;
}

/** The state of the work on one rule. */
interface Expansion {
  /** For each condition that was put together, where its keys were written. */
  sources: WeakMap<object, Map<PropertyKey, Field>>;
  /** The names that are being replaced, outermost first. */
  using: { name: string; named: Written }[];
  added: number;
}

function inside({ value, locate }: Written, key: string | number): Written {
  const field = typeof key === "number" ? listOf(value)[key] : recordOf(value)[key];
  return { value: field, locate: (path) => locate([key, ...path]) };
}

/**
 * One condition with the keys of several. They stand side by side where they can, since that matters: `operand` leaves
 * out the words of the `subcommand` beside it. A key that is taken goes under `all`, and a second `subcommand` takes
 * the rest of its condition along.
 */
function joined(parts: readonly Field[][], expansion: Expansion): Record<string, unknown> {
  const fields = new Map<string, Field>();
  const extra: unknown[] = [];
  for (const part of parts) {
    const taken = part.filter(({ key }) => fields.has(key));
    const apart = taken.some(({ key }) => key === "subcommand") ? part : taken;
    for (const field of part) if (!apart.includes(field)) fields.set(field.key, field);
    if (apart.length > 0) extra.push(joined([apart], expansion));
  }
  const condition = Object.fromEntries([...fields].map(([key, { value }]) => [key, value]));
  if (extra.length > 0) condition.all = [...listOf(condition.all), ...extra];
  expansion.sources.set(condition, fields);
  return condition;
}

/** Finds a field by the last key on its path whose place in the file is known. */
function locateThrough({ sources }: Expansion, rule: Written, path: JsonPath): string {
  let [{ value, locate }, rest] = [rule, path];
  for (const [depth, key] of path.entries()) {
    if (typeof value !== "object" || value === null) break;
    const source = sources.get(value)?.get(key);
    if (source) [locate, rest] = [source.locate, path.slice(depth + 1)];
    value = Reflect.get(value, key);
  }
  return locate(rest);
}
