// The conditions that turn on more than the call's own words.
import { runsInBackground } from "../event/shell-tools.ts";
import type { Subject } from "../event/subject.ts";
import type { FactTest, Regex } from "../rules/compiled.ts";
import { type Command, UNKNOWN } from "../shell/command.ts";
import { composed } from "../sys/text.ts";
import { Branches } from "./branches.ts";
import type { Budget } from "./budget.ts";
import { anyOf, type Facts, type Truth, unsureKey } from "./facts.ts";
import { beneath, type Places } from "./places.ts";

/** A fact that a rule asked for. Its value is absent where it was not known. */
export interface UsedFact {
  fact: string;
  value?: string | boolean;
}

/** Following a branch looks at each command before it, and may look at the disk for each. */
const STEPS_PER_CHECKOUT = 50;

export class Situation {
  readonly used: UsedFact[] = [];

  constructor(private subject: Subject, private places: Places, private facts: Facts, private budget: Budget) {}

  holds(test: FactTest, command: Command | undefined): Truth {
    const { facts, places, subject } = this;
    // A server's or a container's shell and programs are not this machine's.
    const isHere = !command?.elsewhere && !(subject.isShell && subject.call.mcp);
    switch (test.is) {
      case "harness":
        return this.#isOneOf(test, facts.harness);
      case "os":
        return this.#isOneOf(test, isHere ? facts.os : undefined);
      case "shell":
        return this.#isOneOf(test, this.#shellOf(command));
      case "background":
        return this.#note("background", Boolean(command?.background) || runsInBackground(subject.call));
      case "folder": {
        const folder = places.folderOf(command);
        const way = folder && beneath(places.base, folder);
        return this.#matches("folder", test.regex, way === "" ? "." : way ?? folder);
      }
      case "branch":
        return this.#matches("branch", test.regex, this.#branches().at(command));
      case "pushes_to":
        return anyOf(
          command ? this.#branches().pushedBy(command) : [],
          (branch) => branch === "*" || this.#matches("pushes_to", test.regex, branch),
        );
      case "exists": {
        const folder = places.folderOf(command);
        return anyOf(
          test.names,
          (file) => this.#note(`exists ${file}`, folder ? facts.exists?.(file, folder) : undefined),
        );
      }
      case "installed":
        return anyOf(
          test.names,
          (name) => this.#note(`installed ${name}`, isHere ? facts.installed?.(name) : undefined),
        );
      case "result":
        return this.#resultIs(test);
    }
  }

  /** Whether an earlier call of the session met the condition with this key. */
  metEarlier(key: string): Truth {
    const met = this.facts.earlier?.(key);
    return this.#note("earlier", met === false && this.facts.earlier?.(unsureKey(key)) ? undefined : met);
  }

  #resultIs({ failed, matches }: Extract<FactTest, { is: "result" }>): Truth {
    const { result } = this.subject;
    if (!result) return undefined;
    this.#note("result", result.outcome);
    if (matches && !this.budget.search(matches, result.output)) return false;
    if (failed === undefined) return true;
    return result.outcome === "ok" || result.outcome === "failed"
      ? failed === (result.outcome === "failed")
      : undefined;
  }

  #shellOf(command: Command | undefined): string | undefined {
    if (command?.shell === "cmd") return "cmd";
    if (command?.inPowerShell) return "powershell";
    const shell = command?.shell ?? (this.subject.isShell && this.subject.call.mcp ? UNKNOWN : this.facts.shell);
    return shell?.startsWith("$") ? undefined : shell;
  }

  #branches(): Branches {
    this.budget.spend(STEPS_PER_CHECKOUT * this.subject.commands.length);
    return new Branches(this.subject.commands, this.places, this.facts);
  }

  #isOneOf({ is, names }: { is: string; names: string[] }, value: string | undefined): Truth {
    return this.#note(is, value) === undefined ? undefined : names.includes(value?.toLowerCase() ?? "");
  }

  #matches(fact: string, regex: Regex, value: string | undefined): Truth {
    this.#note(fact, value);
    return value === undefined ? undefined : value !== "" && this.budget.search(regex, composed(value));
  }

  #note<T extends UsedFact["value"]>(fact: string, value: T): T {
    this.used.push({ fact, value });
    return value;
  }
}
