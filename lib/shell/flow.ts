// Which commands of a call are sure to have passed at each point of it. A shell's reader goes through the call once, and
// tells a `Flow` of each command, branch and exit on its way.

/** A set of commands, with one bit for each position in the call. */
export type Passed = bigint;

/** The set at a point that is never reached. It has every bit, and so changes nothing where two paths meet. */
const UNREACHED: Passed = -1n;

export const isReached = (passed: Passed) => passed >= 0n;

/** A command's place in the flow of its call. */
export interface Step {
  /** Among the call's commands. */
  position: number;
  /** The commands that have surely passed by the time that it starts. */
  passedBefore: Passed;
}

/** What an exit status proves: the commands that have passed if it is 0, and those that have if it is not. */
export interface Status {
  ifPassed: Passed;
  ifFailed: Passed;
  /** For a pipeline, the status of each of its stages. */
  stages?: Status[];
}

const NOWHERE: Status = { ifPassed: UNREACHED, ifFailed: UNREACHED };

/** What `exit`, `return` and `break` or `continue` leave. */
export type Block = "shell" | "function" | "loop";

export const turnedRound = ({ ifPassed, ifFailed }: Status): Status => ({ ifPassed: ifFailed, ifFailed: ifPassed });

/** The status where two paths meet. */
export function eitherOf(a: Status, b: Status): Status {
  return { ifPassed: a.ifPassed & b.ifPassed, ifFailed: a.ifFailed & b.ifFailed };
}

/** A status that is 0 only if all of these are. One that is never 0 is passed over, since it may be a `trap`'s. */
export function allOf(statuses: readonly Status[]): Status {
  return {
    ifPassed: statuses.reduce((all, { ifPassed }) => isReached(ifPassed) ? all | ifPassed : all, 0n),
    ifFailed: 0n,
  };
}

export function isAmong(passed: Passed, { position }: Step): boolean {
  return isReached(passed) && (passed >> BigInt(position) & 1n) === 1n;
}

/** Whether a command runs only if another of its call has run and passed. */
export const followsPassOf = (other: Step, { passedBefore }: Step) => isAmong(passedBefore, other);

export class Flow {
  /** That of the latest command, as `$?` has it. */
  status: Status = { ifPassed: 0n, ifFailed: 0n };
  /** For each block that is being read, the status with which it has been left so far. */
  #left: Record<Block, Status | undefined> = { shell: undefined, function: undefined, loop: undefined };

  /** The commands that have passed whatever the status is. */
  get passed(): Passed {
    return this.status.ifPassed & this.status.ifFailed;
  }

  /** Goes on after a command. `inner` is the status of each command or script that it starts and waits for. */
  ran({ position, passedBefore }: Step, inner: readonly Status[]): void {
    this.status = { ifPassed: passedBefore | 1n << BigInt(position), ifFailed: passedBefore };
    if (inner.length > 0) this.endsAs(allOf(inner));
  }

  /** The latest command hands on this status, as `wait` does that of a job. */
  endsAs({ ifPassed, ifFailed }: Status): void {
    this.status = { ifPassed: this.status.ifPassed | ifPassed, ifFailed: this.status.ifFailed | ifFailed };
  }

  /** Goes on with a status that proves nothing more. */
  forget(passed = this.passed): void {
    this.status = { ifPassed: passed, ifFailed: passed };
  }

  /** Goes on with a status that is surely 0. */
  succeed(passed = this.passed): void {
    this.status = { ifPassed: passed, ifFailed: UNREACHED };
  }

  /** Goes on with a status that is surely not 0. */
  fail(passed = this.passed): void {
    this.status = { ifPassed: UNREACHED, ifFailed: passed };
  }

  /** Reads what follows an operator. After `&&` and `||`, that may be skipped. */
  after<T>(operator: string | undefined, read: () => T): T {
    if (operator !== "&&" && operator !== "||") return read();
    const { ifPassed, ifFailed } = this.status;
    const [passed, failed] = [{ ...NOWHERE, ifPassed }, { ...NOWHERE, ifFailed }];
    this.status = operator === "&&" ? passed : failed;
    const result = read();
    this.status = eitherOf(this.status, operator === "&&" ? failed : passed);
    return result;
  }

  /** Reads something whose status the shell does not go on with, and gives that status. */
  aside<T>(read: () => T): { result: T; status: Status } {
    const before = this.status;
    const result = read();
    const { status } = this;
    this.status = before;
    return { result, status };
  }

  /** Reads a block, which ends at its last command or wherever it is left. */
  within<T>(block: Block, read: () => T): T {
    const outer = this.#left;
    const enclosing = outer[block];
    // A subshell cannot leave the function or the loop that it stands in.
    if (block === "shell") this.#left = { shell: undefined, function: undefined, loop: undefined };
    this.#left[block] = NOWHERE;
    const result = read();
    this.status = eitherOf(this.status, this.#left[block]);
    this.#left = outer;
    outer[block] = enclosing;
    return result;
  }

  /** Leaves a block with the present status. Outside such a block, the shell complains and goes on. */
  leave(block: Block): void {
    const left = this.#left[block];
    if (!left) return;
    this.#left[block] = eitherOf(left, this.status);
    this.status = NOWHERE;
  }

  /** What `set -e` does after a command. */
  exitOnFailure(): void {
    const { ifPassed, ifFailed, stages } = this.status;
    this.fail(ifFailed);
    this.leave("shell");
    this.status = { ifPassed, ifFailed: UNREACHED, stages };
  }
}
