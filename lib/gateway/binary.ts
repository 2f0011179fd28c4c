// Downloading an API's CLI, and knowing that the file on disk is the one that was downloaded.
import { createHash } from "node:crypto";
import { dirname } from "node:path";
import * as z from "zod";
import { CocktailError, messageOf } from "../sys/errors.ts";
import { withLock } from "../sys/lock.ts";
import { bodyText, request } from "../sys/net.ts";
import { exists } from "../sys/read.ts";
import { openToWrite, remove, rename, setMode, writeAll, writeJson } from "../sys/write.ts";
import type { Api } from "./catalog/registry.ts";
import { type Gateway, shownUrl } from "./gateway.ts";
import { pathsOf, privateFolder, readKept, readStored } from "./store.ts";

const TIMEOUT_MS = 300_000;
const ARCH = Deno.build.arch === "aarch64" ? "arm64" : "amd64";

const Release = z.object({
  sha256: z.string(),
  /** "pinned": the release had no checksums, so the first download is all there is to trust. */
  integrity: z.enum(["verified", "pinned"]),
  version: z.string().optional(),
});
export type Release = z.infer<typeof Release>;

export function assetName(id: string): string {
  return `${id}-pp-cli-${Deno.build.os}-${ARCH}`;
}

export function installedRelease(gateway: Gateway, id: string): Release | undefined {
  return readStored(pathsOf(gateway, id).release, Release);
}

/** Downloads the binary unless an intact one is there. `update` takes whatever the release now holds. */
export async function materialize(gateway: Gateway, api: Api, { update = false } = {}): Promise<Release> {
  const paths = pathsOf(gateway, api.id);
  return await withLock(paths.lock("download"), async () => {
    const known = update ? undefined : installedRelease(gateway, api.id);
    if (known && exists(paths.binary) && sha256Of(paths.binary) === known.sha256) return known;
    const folder = `${gateway.releaseUrl}/${api.id}-current`;
    const url = `${folder}/${assetName(api.id)}`;
    const draft = `${privateFolder(dirname(paths.binary))}/download.partial`;
    gateway.announce(`Downloading the ${api.id} CLI from ${new URL(url).host}`);
    try {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const sha256 = await download(url, draft, gateway.maxDownloadBytes, signal);
      const published = await publishedHash(`${folder}/checksums.txt`, assetName(api.id), signal);
      if (published && published !== sha256) throw new Error("its SHA-256 differs from the one in checksums.txt");
      if (!published && !update && !isPinnedTo(paths, sha256)) {
        throw new Error("its SHA-256 differs from the pinned one");
      }
      const release: Release = { sha256, integrity: published ? "verified" : "pinned", version: api.version };
      setMode(draft, 0o755);
      rename(draft, paths.binary);
      writeJson(paths.release, release);
      if (!published) gateway.announce(`${api.id} has no checksums.txt, so it is unverified. Pinned SHA-256 ${sha256}`);
      return release;
    } catch (cause) {
      throw new CocktailError("materialization_failed", `Cannot install the ${api.id} CLI: ${messageOf(cause)}`, {
        hint: `A release may be half published, so try later. "cocktail api update ${api.id}" accepts a new release`,
        detail: { api: api.id, url: shownUrl(url), platform: Deno.build.os, arch: ARCH },
        cause,
      });
    } finally {
      remove(draft);
    }
  }, { timeoutMs: TIMEOUT_MS + 10_000 });
}

/** True too where nothing is pinned yet. When the record is damaged, the binary that it was about stands in for it. */
function isPinnedTo({ release, binary }: { release: string; binary: string }, sha256: string): boolean {
  const pinned = readKept(release, Release);
  if (pinned === "damaged") return exists(binary) && sha256Of(binary) === sha256;
  return !pinned || pinned.sha256 === sha256;
}

function sha256Of(file: string): string {
  return createHash("sha256").update(Deno.readFileSync(file)).digest("hex");
}

async function download(url: string, path: string, maxBytes: number, signal: AbortSignal): Promise<string> {
  using file = openToWrite(path, { truncate: true, mode: 0o600 });
  const { ok, status, body, headers } = await request(url, { signal });
  const tooLarge = `it is over the limit of ${maxBytes / 2 ** 20} MB`;
  if (!ok || !body || Number(headers.get("content-length")) > maxBytes) {
    await body?.cancel();
    throw new Error(ok && body ? tooLarge : `HTTP ${status}`);
  }
  const hash = createHash("sha256");
  let size = 0;
  for await (const chunk of body) {
    if ((size += chunk.length) > maxBytes) throw new Error(tooLarge);
    hash.update(chunk);
    writeAll(file, chunk);
  }
  if (size === 0) throw new Error("the file is empty");
  return hash.digest("hex");
}

/** Undefined only for a 404. Any other failure must not pass for "there are no checksums". */
async function publishedHash(url: string, asset: string, signal: AbortSignal): Promise<string | undefined> {
  const response = await request(url, { signal });
  if (!response.ok) {
    await response.body?.cancel();
    if (response.status === 404) return undefined;
    throw new Error(`HTTP ${response.status} for checksums.txt`);
  }
  const lines = (await bodyText(response, 2 ** 20)).matchAll(/^([0-9a-f]{64}) [ *](\S+)\r?$/gim);
  const hash = lines.find(([, , name]) => name === asset)?.[1];
  if (!hash) throw new Error(`checksums.txt does not list ${asset}`);
  return hash.toLowerCase();
}
