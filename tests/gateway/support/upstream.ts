// A loopback server that plays the registry, the release page and the APIs themselves.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { assetName } from "../../../lib/gateway/binary.ts";
import { type Gateway, openGateway } from "../../../lib/gateway/gateway.ts";
import { FIXTURES, type RunIn, sandbox } from "../../support/sandbox.ts";
import { COMMANDS, MANIFEST, REGISTRY } from "./sample.ts";

const STAND_IN = Deno.readTextFileSync(join(FIXTURES, "gateway/stand-in.pl"));

export interface ApiRequest {
  method: string;
  path: string;
  authorization: string | null;
  body: string;
}

export const assetPath = (id: string) => `/releases/${id}-current/${assetName(id)}`;
export const checksumsPath = (id: string) => `/releases/${id}-current/checksums.txt`;

/** Use with `await using`. A temporary home and project, and an upstream whose `files` a test may change. */
export function world(projectFiles: Record<string, unknown> = {}) {
  const box = sandbox(projectFiles);
  const files = new Map<string, string | (() => Response | Promise<Response>)>([[
    "/registry.json",
    JSON.stringify(REGISTRY),
  ]]);
  const fetched: string[] = [];
  const requests: ApiRequest[] = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { pathname, search } = new URL(request.url);
    const isApi = pathname.startsWith("/api/");
    if (isApi) {
      const authorization = request.headers.get("authorization");
      requests.push({ method: request.method, path: pathname + search, authorization, body: await request.text() });
    } else fetched.push(pathname);
    const file = files.get(pathname) ?? (isApi ? '{"ok":true}' : undefined);
    return typeof file === "function" ? file() : new Response(file, { status: file === undefined ? 404 : 200 });
  });
  const origin = `http://127.0.0.1:${server.addr.port}`;
  const root = join(box.home, ".cache/cocoon");
  const [catalogUrl, releaseUrl] = [`${origin}/registry.json`, `${origin}/releases`];
  Object.assign(box.env, { COCOON_CATALOG_URL: catalogUrl, COCOON_RELEASE_URL: releaseUrl });
  const notices: string[] = [];
  const announce = (notice: string) => void notices.push(notice);
  const gateway: Gateway = openGateway({ root, catalogUrl, releaseUrl, cwd: box.project, announce });

  const publish = (id: string, program: string) => {
    files.set(assetPath(id), program);
    files.set(checksumsPath(id), `${createHash("sha256").update(program).digest("hex")}  ${assetName(id)}\n`);
  };
  const standIn = (id: string, context: object) =>
    STAND_IN + JSON.stringify({ schema_version: "3", ...context, cli: { name: `${id}-pp-cli` }, origin });
  for (const { name } of REGISTRY.entries) {
    publish(name, standIn(name, { commands: COMMANDS, legacy: name === "oldie" }));
    if (name !== "oldie") files.set(`/library/${name}/tools-manifest.json`, JSON.stringify(MANIFEST));
  }
  return {
    ...{ box, files, fetched, requests, notices, origin, root, gateway, publish, standIn },
    /** Runs `cocktail api` in agent mode. */
    async api(args: string[], how: RunIn = {}) {
      const result = await box.run(["api", ...args], { ...how, env: { COCOON_AGENT_MODE: "1", ...how.env } });
      const [out, err] = [result.stdout, result.stderr].map((text) => text ? JSON.parse(text) : undefined);
      return { ...result, out, err };
    },
    async [Symbol.asyncDispose]() {
      await server.shutdown();
      box[Symbol.dispose]();
    },
  };
}

export type World = ReturnType<typeof world>;
