// Makes the batches of a long history on a second thread, while the first one follows their calls. That thread runs this
// very file. It is only ever imported lazily, which keeps it a file of its own in the bundle.
import { HARNESSES } from "../../harness/table.ts";
import { batchesOf, type CallBatch } from "./batches.ts";
import type { Source } from "./sources.ts";

interface Order {
  files: Omit<Source, "format">[];
  since: number;
  /** One number that both threads share: how many batches have been taken. */
  taken: Int32Array;
}

const THREAD = "cocktail transcripts";
/** The second thread waits when this many of its batches have not been taken, which keeps memory bounded. */
const MAX_AHEAD = 8;

/** Gives what `batchesOf` does, for the transcripts of harnesses. */
export async function* readAhead(
  sources: readonly Source[],
  since: number,
): AsyncGenerator<CallBatch, void, undefined> {
  const taken = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const worker = new Worker(import.meta.url, { type: "module", name: THREAD });
  const batches = new ReadableStream<CallBatch>({
    start(queue) {
      worker.onmessage = ({ data }) => data ? queue.enqueue(data) : queue.close();
      worker.onerror = (event) => {
        event.preventDefault();
        queue.error(new Error(`The transcripts could not be read: ${event.message}`));
      };
    },
  });
  try {
    worker.postMessage({ files: sources.map(({ format: _, ...file }) => file), since, taken } satisfies Order);
    for await (const batch of batches) {
      Atomics.add(taken, 0, 1);
      Atomics.notify(taken, 0);
      yield batch;
    }
  } finally {
    worker.terminate();
  }
}

async function fill({ files, since, taken }: Order, send: (batch: CallBatch | null) => void): Promise<void> {
  const sources: Source[] = [];
  for (const file of files) {
    const module = await HARNESSES.find(({ name }) => name === file.harness)?.transcripts?.();
    if (!module) throw new Error(`No harness is called "${file.harness}"`);
    sources.push({ ...file, format: module.default });
  }
  let sent = 0;
  for (const batch of batchesOf(sources, since)) {
    send(batch);
    Atomics.wait(taken, 0, ++sent - MAX_AHEAD);
  }
  send(null);
}

if (self.name === THREAD) {
  // From inside, a thread talks to its starter as the starter does to it.
  const starter = self as unknown as Worker;
  starter.onmessage = ({ data }) => fill(data, (batch) => starter.postMessage(batch));
}
