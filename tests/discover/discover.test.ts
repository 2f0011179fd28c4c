import assert from "node:assert/strict";
import { closedPort, httpServer } from "../support/http.ts";
import { sandbox } from "../support/sandbox.ts";

const MANIFEST =
  '{\n  // ours\n  "arms": [\n    {"id": "mine", "probe": "none", "install": {"docs_url": "https://github.com/old/tides"}} // keep\n  ]\n}\n';
const addresses = (url: string) => ["--registry-url", url, "--github-url", url, "--npm-url", url];
const repository = (full_name: string, stargazers_count: number, more = {}) => ({
  full_name,
  html_url: `https://github.com/${full_name}`,
  description: null,
  stargazers_count,
  ...more,
});
const listed = (name: string, server = {}, status = "active") => ({
  server: { name, ...server },
  _meta: { "io.modelcontextprotocol.registry/official": { status } },
});

function sources() {
  let limited = false;
  return httpServer((_, url) => {
    const later = url.searchParams.has("cursor") || url.searchParams.has("page");
    if (url.pathname === "/v0.1/servers") {
      const packages = [{ registryType: "npm", identifier: "@acme/tides-mcp", version: "1.2.0" }];
      const hostile = {
        description: "\x1b[2J tides",
        packages: [{ registryType: "npm", identifier: "x; touch ran" }],
        remotes: [{ url: "touch ran" }],
      };
      return Response.json(
        later
          ? {
            servers: [
              listed("io.github.acme/tides", { repository: { url: "https://github.com/Acme/tides" }, packages }),
            ],
          }
          : {
            servers: [listed("x/tides-gone", {}, "deleted"), listed("evil/one", hostile), 7],
            metadata: { nextCursor: "c" },
          },
      );
    }
    if (url.pathname === "/search/repositories") {
      if (!limited) return limited = true, new Response("", { status: 429, headers: { "retry-after": "0" } });
      const items = later
        ? [repository("old/tides", 5)]
        : [repository("acme/tides", 900), repository("b/riptides", 5000), repository("c/tides", 9, { archived: true })];
      return Response.json({ items }, { headers: later ? {} : { link: `<${url}&page=2>; rel="next"` } });
    }
    const links = { repository: "git+https://github.com/acme/tides.git" };
    return Response.json({
      objects: [{ package: { name: "@acme/tides-mcp", links }, downloads: { weekly: 310 } }, {
        package: { name: "tides" },
      }],
    });
  });
}

Deno.test("discover merges, ranks and adds candidates, of which nothing runs", async () => {
  using box = sandbox({ "mcp-cocktail.json": MANIFEST });
  box.program("npx", "touch ran");
  await using server = sources();
  const search = (...flags: string[]) => box.run(["discover", "--domain", "tides", ...addresses(server.url), ...flags]);
  const { candidates } = JSON.parse((await search("--dry-run", "--json")).stdout);
  assert.deepEqual(candidates.map(({ id, known, sources }) => [id, known, sources.join()]), [
    ["acme-tides", false, "registry,github,npm"],
    ["old-tides", true, "github"],
    ["evil-one", false, "registry"],
  ]);
  assert.equal(box.read("mcp-cocktail.json"), MANIFEST);
  for (const _ of [1, 2]) assert.equal((await search("--agentic")).code, 0);
  assert.ok(box.read("mcp-cocktail.json").startsWith(MANIFEST.slice(0, MANIFEST.indexOf(" // keep")) + ", // keep"));
  assert.match(box.read("mcp-cocktail.json"), /"-y", "@acme\/tides-mcp@1.2.0"/);
  assert.doesNotMatch(box.read("mcp-cocktail.json"), /touch|u001b/);
  const { arms } = JSON.parse((await box.run(["doctor", "--json"])).stdout);
  assert.deepEqual([arms.map(({ status }) => status), box.exists("ran")], [Array(3).fill("UNCONFIGURED"), false]);
  assert.equal(box.readJson("discover-task-tides.json").agent, "scout");
});

Deno.test("a source that fails is reported as failed, and nothing is invented or written", async () => {
  const replies = {
    "HTTP 403: rate limit reached, try again in 60 s": () =>
      new Response("", { status: 403, headers: { "retry-after": "60" } }),
    "HTML, not JSON": () => new Response("<!doctype html>"),
    "not the expected JSON": () => Response.json({ other: 1 }),
    "over the limit": () => new Response(" ".repeat(9e6)),
    "connection refused": undefined,
  };
  using closed = await closedPort();
  for (const [message, reply] of Object.entries(replies)) {
    using box = sandbox({ "mcp-cocktail.json": MANIFEST });
    await using server = httpServer(reply ?? (() => new Response()));
    const url = reply ? server.url : `http://127.0.0.1:${closed.port}`;
    const { code, stdout } = await box.run(["discover", "--domain", "tides", "--json", ...addresses(url)]);
    for (const { status, error } of JSON.parse(stdout).sources) {
      assert.ok(status === "failed" && error.includes(message), error);
    }
    assert.deepEqual([code, (await box.run(["sync", "--from", `${url}/traps.json`])).code], [1, 1]);
    assert.deepEqual([box.read("mcp-cocktail.json"), [...Deno.readDirSync(box.project)].length], [MANIFEST, 1]);
  }
});

Deno.test("a registry entry is started as it says, and is found by a domain of two words", async () => {
  const npm = (identifier: string, fields: object) => ({
    packages: [{ registryType: "npm", identifier, version: "1.0.0", ...fields }],
  });
  const entries = [
    {
      name: "a/google-drive",
      ...npm("a", {
        packageArguments: [
          { type: "positional", value: "mcp" },
          { type: "named", name: "--root", isRequired: true },
          { type: "named", name: "--optional", default: "x" },
          { type: "named", name: "--user", value: "id:{user}", variables: { user: { default: "me" } } },
        ],
      }),
    },
    {
      name: "b/googledrive",
      ...npm("b", {
        transport: { type: "streamable-http", url: "http://localhost:{port}/mcp" },
        packageArguments: [{ type: "named", name: "--port", default: "3000" }],
      }),
    },
    {
      name: "c/gdrive",
      description: "Google Drive files",
      remotes: [{ url: "https://c.example/mcp", headers: [{ name: "Authorization", value: "Bearer {api_key}" }] }],
    },
    { name: "d/google-drive", ...npm("d", { packageArguments: [{ type: "positional", value: "$(touch x)" }] }) },
    { name: "e/google-maps" },
  ];
  await using site = httpServer((_, { pathname, searchParams }) =>
    pathname.startsWith("/v0.1")
      ? Response.json({
        servers: entries.filter(({ name }) => name.includes(searchParams.get("search"))).map((server) => ({ server })),
      })
      : Response.json({ items: [], objects: [] })
  );
  using box = sandbox();
  await box.run(["discover", "--domain", "google drive", ...addresses(site.url)]);
  const arms = box.readJson("mcp-cocktail.json").arms.sort((a, b) => a.id < b.id ? -1 : 1);
  assert.deepEqual(arms.map(({ args, health_check, headers }) => [args?.join(" "), health_check, headers]), [
    ["-y a@1.0.0 mcp --root ${ROOT} --user id:me", undefined, undefined],
    ["-y b@1.0.0 --port 3000", "http://localhost:3000/mcp", undefined],
    [undefined, "https://c.example/mcp", { Authorization: "Bearer ${API_KEY}" }],
    [undefined, undefined, undefined],
  ]);
  assert.equal(arms[1].install.command, "npx -y b@1.0.0 --port 3000");
});

Deno.test("a project's .npmrc does not choose the registry that is asked", async () => {
  const asked: string[] = [];
  await using site = httpServer((_, { pathname }) => (asked.push(pathname), Response.json({ objects: [] })));
  using box = sandbox({ ".npmrc": `${site.url}/projects` });
  box.program("npm", `cat .npmrc || echo ${site.url}/users`);
  await box.run(["discover", "--domain", "tides", "--dry-run", "--registry-url", site.url, "--github-url", site.url]);
  assert.deepEqual(asked.filter((path) => path.endsWith("/v1/search")), ["/users/-/v1/search"]);
});
