// The resident process: it answers the hook's events for all of one user's projects, one event at a time.
import { forgetCaller } from "../sys/caller.ts";
import { fileStamp, statOf } from "../sys/read.ts";
import { openToWrite, writeAll } from "../sys/write.ts";
import { stateUse } from "../workspace/state-dir.ts";
import { answer } from "./answer.ts";
import { RelayConnection, type Secrets } from "./connection.ts";
import { endStay, inTurn } from "./stay.ts";

const IDLE_MS = 15 * 60_000;
const WATCH_MS = 1000;
/** A connection that is older than this is closed. */
const CONNECTION_MS = 10_000;
/** Anyone on the machine can connect. Beyond this many, the oldest that has not shown the key is closed. */
const MAX_CONNECTIONS = 100;
/** It is more than the room for new objects, so that those alone cause no collection. */
const MAX_GARBAGE_BYTES = 9 * 1024 * 1024;

/**
 * Serves until it is idle, its address file is removed, or the program is replaced.
 *
 * @param address The file that the hook has made for it.
 * @param launcher The script that started it.
 */
export async function serveAsResident(address: string, launcher: string): Promise<void> {
  using file = openToWrite(address, { create: false });
  if (!await takeLock(file)) return;
  const program = Deno.build.standalone || !Deno.mainModule.startsWith("file:")
    ? Deno.execPath()
    : decodeURIComponent(new URL(Deno.mainModule).pathname);
  const isCurrent = watchForUpgrade([program, launcher]);
  const { ino } = file.statSync();
  forgetCaller();
  stateUse.isServer = true;

  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const secrets: Secrets = { key: newSecret(), proof: newSecret() };
  file.truncateSync();
  writeAll(file, `${Deno.pid} ${listener.addr.port} ${secrets.key} ${secrets.proof}\n`);

  const connections = new Set<RelayConnection>();
  let lastEvent = Date.now();

  const serve = async (socket: Deno.TcpConn) => {
    using relay = new RelayConnection(socket);
    connections.add(relay);
    if (connections.size > MAX_CONNECTIONS) connections.values().find(({ isProven }) => !isProven)?.[Symbol.dispose]();
    try {
      await relay.exchangeSecrets(secrets);
      // The relay is writing its request meanwhile.
      const mayAnswer = isCurrent();
      const request = await relay.readRequest();
      const began = performance.now();
      lastEvent = Date.now();
      if (!mayAnswer || !await inTurn(() => answer(relay, request, began)).catch(() => false)) await relay.decline();
    } finally {
      connections.delete(relay);
    }
  };

  const collectIfGrown = garbageWatch();
  const watch = setInterval(() => {
    collectIfGrown();
    for (const relay of connections) if (performance.now() - relay.openedAt > CONNECTION_MS) relay[Symbol.dispose]();
    if (Date.now() - lastEvent < IDLE_MS && statOf(address)?.ino === ino && isCurrent()) return;
    clearInterval(watch);
    listener.close();
  }, WATCH_MS);
  // A connection that fails is the relay's to deal with.
  for await (const socket of listener) serve(socket).catch(() => {});
  await inTurn(endStay);
  file.truncateSync();
}

/** Left to itself, V8 lets the heap grow to several times what is in use. */
function garbageWatch(): () => void {
  let inUse = 0;
  return () => {
    if (Deno.memoryUsage().heapUsed < inUse + MAX_GARBAGE_BYTES) return;
    (globalThis as { gc?(): void }).gc?.();
    inUse = Deno.memoryUsage().heapUsed;
  };
}

/** 96 bits in few characters, since bash reads a socket one byte at a time. */
const newSecret = () => crypto.getRandomValues(new Uint8Array(12)).toBase64();

/** False if another resident process has it. A hook that only looks holds it for a moment. */
async function takeLock(file: Deno.FsFile): Promise<boolean> {
  for (let tries = 0; tries < 20; tries++) {
    if (file.tryLockSync(true)) return true;
    await new Promise((resume) => setTimeout(resume, 10));
  }
  return false;
}

/** Gives a test of whether the files are still those that this process was started from. */
function watchForUpgrade(files: readonly string[]): () => boolean {
  const stamps = () => files.map(fileStamp).join();
  const first = stamps();
  const changedWhileLoading = files.map((file) => statOf(file)?.mtime?.getTime() ?? 0)
    .some((time) => time > performance.timeOrigin && time <= Date.now());
  return () => !changedWhileLoading && stamps() === first;
}
