// One connection from the relay in `launcher.ts`. Each line below is one message. All but the proof and
// the request end in a line break.
//
//   relay      KEY             The relay shows that it could read the address file.
//   resident   PROOF           The resident process shows that it wrote that file. Each one has secrets of its own, so
//                              whoever takes the port of one that has ended learns nothing of use.
//   relay      the request     Seven fields, each ended by a NUL: `export -p`, the folder, four arguments, the payload.
//   resident   draft JSON      Only for an event that changes later answers: the reply, before the change is saved.
//   relay      an empty line   It has the draft.
//   resident   answer REPLY    Or `declined`: nothing was saved, and the relay is to start cocktail.
import { within } from "../sys/promises.ts";

export interface Request {
  cwd: string;
  /** The environment, as `export -p` prints it. */
  exported: string;
  /** The words after `check`. */
  words: string[];
  payload: string;
}

export interface Secrets {
  key: string;
  proof: string;
}

const FIELDS = 7;
const MAX_REQUEST_BYTES = 4 * 1024 * 1024;
/** Half of the time for which the other relays, which have to wait meanwhile, are willing to. */
const RECEIPT_MS = 500;
const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

export class RelayConnection implements Disposable {
  readonly openedAt = performance.now();
  isProven = false;
  /** What has been read of the message that is arriving. It grows with that. */
  #buffer = new Uint8Array(8 * 1024);
  #length = 0;
  #isClosed = false;

  constructor(private readonly socket: Deno.TcpConn) {}

  /** Throws if the other side is no relay of this user's, or goes away. */
  async exchangeSecrets({ key, proof }: Secrets): Promise<void> {
    this.socket.setNoDelay(true);
    while (this.#length <= key.length) await this.#read();
    if (!isSameSecret(this.#take(), `${key}\n`)) throw new Error("The key is wrong");
    this.isProven = true;
    await this.#write(proof);
  }

  /** Throws if the relay goes away. */
  async readRequest(): Promise<Request> {
    for (let fields = 0;;) {
      const bytes = await this.#read();
      for (let at = -1; (at = bytes.indexOf(0, at + 1)) >= 0;) fields++;
      if (fields >= FIELDS) break;
      // bash writes in pieces, and its system holds one back until the last is acknowledged. That takes 40 ms, unless
      // there is something to send with it. The relay skips spaces.
      await this.#write(" ");
    }
    const [exported = "", cwd = "", ...rest] = this.#take().split("\0");
    const words = rest.slice(0, 4).filter((_, at) => rest[at - at % 2]);
    return { exported, cwd, words, payload: rest[4] ?? "" };
  }

  /** Whether the relay has taken it. */
  async sendDraft(json: string): Promise<boolean> {
    await this.#write(`draft ${json}\n`);
    return Boolean(await within(this.#read().catch(() => undefined), RECEIPT_MS));
  }

  sendAnswer(reply: string): Promise<void> {
    return this.#write(`answer ${reply}\n`);
  }

  /** The relay may have gone already. */
  decline(): Promise<void> {
    return this.#write("declined\n").catch(() => {});
  }

  [Symbol.dispose](): void {
    if (!this.#isClosed) this.socket.close();
    this.#isClosed = true;
  }

  /** Gives the bytes that have come. */
  async #read(): Promise<Uint8Array> {
    if (this.#length >= MAX_REQUEST_BYTES) throw new Error("The request is too long");
    if (this.#length === this.#buffer.length) {
      this.#buffer = new Uint8Array(this.#buffer.buffer.transfer(4 * this.#length));
    }
    const count = await this.socket.read(this.#buffer.subarray(this.#length));
    if (count === null) throw new Error("The relay has gone");
    return this.#buffer.subarray(this.#length, this.#length += count);
  }

  #take(): string {
    const text = decoder.decode(this.#buffer.subarray(0, this.#length));
    this.#length = 0;
    return text;
  }

  async #write(text: string): Promise<void> {
    const bytes = encoder.encode(text);
    for (let written = 0; written < bytes.length;) written += await this.socket.write(bytes.subarray(written));
  }
}

/** It takes the same time wherever the two differ. */
function isSameSecret(given: string, wanted: string): boolean {
  let difference = given.length ^ wanted.length;
  for (let at = 0; at < wanted.length; at++) difference |= given.charCodeAt(at) ^ wanted.charCodeAt(at);
  return difference === 0;
}
