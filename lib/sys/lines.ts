import { Buffer } from "node:buffer";

const NEWLINE = 10;

/** The longest MCP message that is read. */
export const MAX_MESSAGE_BYTES = 64 * 1024 * 1024;

/** Cuts a stream of bytes into lines without changing a byte, and never holds more than one line of the limit's size. */
export class LineSplitter {
  #parts: Uint8Array[] = [];
  #held = 0;
  #overlong = false;

  constructor(private maxBytes: number) {}

  /**
   * The lines that this chunk completes, each with its newline. A line over the limit comes out in pieces that are
   * not `whole`; the last of them has the newline.
   */
  *push(chunk: Uint8Array): Generator<{ bytes: Buffer; whole: boolean }> {
    const buffer = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    for (let start = 0; start < buffer.length;) {
      const end = buffer.indexOf(NEWLINE, start) + 1;
      const piece = buffer.subarray(start, end || undefined);
      start += piece.length;
      this.#overlong ||= this.#held + piece.length > this.maxBytes;
      if (end || this.#overlong) {
        yield { bytes: this.#held ? this.#take(piece) : piece, whole: !this.#overlong };
        if (end) this.#overlong = false;
      } else {
        // A copy, since the caller may read into the same chunk again.
        this.#parts.push(Uint8Array.prototype.slice.call(piece));
        this.#held += piece.length;
      }
    }
  }

  /** What came after the last newline. */
  rest(): Buffer {
    return this.#take(new Uint8Array());
  }

  #take(last: Uint8Array): Buffer {
    const bytes = Buffer.concat([...this.#parts, last]);
    [this.#parts, this.#held] = [[], 0];
    return bytes;
  }
}
