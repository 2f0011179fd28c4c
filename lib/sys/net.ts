// The one module that reaches the network. Deno may open 127.0.0.1 alone, so every other host goes through curl.
import { CocktailError, messageOf } from "./errors.ts";
import { capture, start } from "./process.ts";
import { readBounded } from "./read.ts";

export interface RequestOptions {
  method?: string;
  headers?: HeadersInit;
  body?: string;
  /** Bounds the whole exchange, the body included. On abort, its reason is thrown. */
  signal: AbortSignal;
}

const MAX_REDIRECTS = 8;
const MAX_HEAD_BYTES = 256 * 1024;
const CURL_CANNOT_CONNECT = [5, 6, 7];
const PROXY_VARIABLES = ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];
const WITHOUT_BODY = [204, 205, 304];

/**
 * Like `fetch`, with a streaming body. Throws `unreachable` when nothing accepted the connection, and
 * `request_failed` when something did and gave no HTTP reply. Headers never follow a redirect to another origin.
 */
export async function request(address: string | URL, options: RequestOptions): Promise<Response> {
  let url = httpUrl(address);
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const response = await send(url, options);
    const location = response.headers.get("location");
    if (!location || ![301, 302, 303, 307, 308].includes(response.status)) return response;
    await response.body?.cancel();
    const next = httpUrl(location, url);
    if (url.protocol === "https:" && next.protocol === "http:") throw failure("request_failed", url, "it left https");
    if (next.origin !== url.origin) options = { ...options, headers: undefined };
    if (response.status < 307) options = { ...options, method: "GET", body: undefined };
    url = next;
  }
  throw failure("request_failed", url, `more than ${MAX_REDIRECTS} redirects`);
}

/** A response's body as text, refused with `reply_too_large` past `maxBytes`. */
export async function bodyText(response: Response, maxBytes: number): Promise<string> {
  if (!response.body) return "";
  const { text, truncated } = await readBounded(response.body, maxBytes);
  if (truncated) throw new CocktailError("reply_too_large", `The reply is over the limit of ${maxBytes / 2 ** 20} MB`);
  return text;
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(?:127\.[\d.]+|\[::1\]|localhost)$/.test(hostname);
}

function httpUrl(address: string | URL, base?: URL): URL {
  const url = URL.parse(address, base);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new CocktailError("invalid_url", "The address is not an http or https URL");
}

// Only the origin is named: a path or query may hold a secret.
function failure(code: string, url: URL, why: string): CocktailError {
  return new CocktailError(code, `No reply from ${url.origin}: ${why}`);
}

let clientThatSetsHost: Deno.HttpClient | undefined;

async function send(url: URL, options: RequestOptions): Promise<Response> {
  // Deno would send even a loopback request to the proxy, which it may not reach.
  if (PROXY_VARIABLES.some((name) => Deno.env.get(name))) return await throughCurl(url, options);
  if (url.hostname === "127.0.0.1") return await direct(url, options);
  if (url.hostname !== "localhost" || url.protocol === "https:") return await throughCurl(url, options);
  // Deno's permission covers 127.0.0.1 but not the name `localhost`, so connect by number. The name is still sent as
  // `Host`, which a server that guards against DNS rebinding checks.
  const named = { ...options, headers: new Headers(options.headers) };
  named.headers.set("host", url.host);
  const at = (hostname: string) => Object.assign(new URL(url), { hostname });
  try {
    return await direct(at("127.0.0.1"), named, clientThatSetsHost ??= Deno.createHttpClient({ allowHost: true }));
  } catch (error) {
    if (!(error instanceof CocktailError) || error.code !== "unreachable") throw error;
    // The server may listen on ::1 alone.
    return await throughCurl(at("[::1]"), named).catch((second) => {
      throw second instanceof CocktailError && second.code !== "request_failed" ? error : second;
    });
  }
}

async function direct(url: URL, options: RequestOptions, client?: Deno.HttpClient): Promise<Response> {
  try {
    return await fetch(url, { ...options, client, redirect: "manual" });
  } catch (error) {
    options.signal.throwIfAborted();
    const why = `${messageOf(error)} ${error instanceof Error && error.cause ? messageOf(error.cause) : ""}`;
    if (/refused/i.test(why)) throw failure("unreachable", url, "connection refused");
    // `fetch` never dials the ports of some other protocols, such as 6000.
    const code = /port \d+ are blocked/.test(why) ? "unreachable" : "request_failed";
    throw failure(code, url, why.split(": ").at(-1)?.trim() ?? why);
  }
}

async function throughCurl(url: URL, options: RequestOptions): Promise<Response> {
  const { signal } = options;
  signal.throwIfAborted();
  const config = curlConfig(url, options);
  const { process, stop } = start(["curl", "--disable", "--config", "-"], { stdin: "piped" });
  const abort = () => void stop();
  signal.addEventListener("abort", abort);
  const stderr = capture(process.stderr, 4096);
  const reader = process.stdout.getReader();
  const close = async () => {
    signal.removeEventListener("abort", abort);
    await Promise.all([stop(), reader.cancel()]);
    return (await stderr()).text.replace(/^curl: \(\d+\) /, "").trim();
  };
  const finish = async () => {
    const { code } = await process.status;
    const why = await close();
    signal.throwIfAborted();
    if (code !== 0) throw failure(CURL_CANNOT_CONNECT.includes(code) ? "unreachable" : "request_failed", url, why);
  };
  // If curl exits early, its status says why.
  await new Blob([config]).stream().pipeTo(process.stdin).catch(() => {});

  const head = await readHead(reader);
  if (!head) {
    if (head === undefined) await finish();
    else await close();
    throw failure("request_failed", url, "the reply is not HTTP");
  }
  if (WITHOUT_BODY.includes(head.status)) return await close().then(() => new Response(null, head));
  const body = new ReadableStream<Uint8Array>({
    start: (controller) => head.rest.length ? controller.enqueue(head.rest) : undefined,
    async pull(controller) {
      const next = await reader.read();
      if (!next.done) return controller.enqueue(next.value);
      await finish();
      controller.close();
    },
    cancel: () => close().then(() => {}),
  });
  return new Response(body, head);
}

// Everything goes to curl on stdin, since any user of the machine can read a command line.
function curlConfig(url: URL, { method = "GET", headers, body }: RequestOptions): string {
  const escapes: Record<string, string> = { "\n": "n", "\r": "r", "\t": "t" };
  const option = (name: string, value: string) =>
    `${name} = "${value.replace(/[\\"\n\r\t]/g, (char) => `\\${escapes[char] ?? char}`)}"`;
  return [
    ...["silent", "show-error", "include", "no-buffer", "globoff", "suppress-connect-headers"],
    option("url", url.href),
    option("request", method),
    ...(isLoopback(url) ? [option("noproxy", "*")] : []),
    ...[...new Headers(headers)].map(([name, value]) => option("header", `${name}: ${value}`)),
    ...(body === undefined ? [] : [option("data-raw", body)]),
  ].join("\n");
}

interface Head {
  status: number;
  headers: Headers;
  rest: Uint8Array;
}

/** Undefined when the output ends first, and null when it is no HTTP head. */
async function readHead(reader: ReadableStreamDefaultReader<Uint8Array>): Promise<Head | null | undefined> {
  let bytes = new Uint8Array();
  while (true) {
    // One character per byte, so that offsets in the text are offsets in the bytes.
    const text = new TextDecoder("latin1").decode(bytes);
    const gap = /\r?\n\r?\n/.exec(text);
    if (gap) {
      const [first = "", ...lines] = text.slice(0, gap.index).split(/\r?\n/);
      const status = Number(/^HTTP\/\S+ ([1-5]\d\d)/.exec(first)?.[1]);
      if (!status) return null;
      bytes = bytes.slice(gap.index + gap[0].length);
      if (status < 200) continue;
      const fields = lines.map((line) => /^([\w-]+):\s*([ -~]*)$/.exec(line)).filter((field) => field !== null);
      return { status, headers: new Headers(fields.map((field) => field.slice(1))), rest: bytes };
    }
    if (bytes.length > MAX_HEAD_BYTES) return null;
    const next = await reader.read();
    if (next.done) return undefined;
    bytes = await new Blob([bytes, next.value.slice()]).bytes();
  }
}

/** Throws for an address or a header that cannot be sent, which `request` would report as the server's fault. */
export function checkSendable(url: string, headers: HeadersInit): void {
  new Request(url.replace(/\/\/[^/]*@/, "//"), { headers });
}
