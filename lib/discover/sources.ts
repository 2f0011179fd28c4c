// The places that list MCP servers.
import * as z from "zod";
import { CocktailError } from "../sys/errors.ts";
import { run } from "../sys/process.ts";
import { which } from "../sys/which.ts";
import { temporaryFolder } from "../sys/write.ts";
import { lenientList } from "../workspace/fields.ts";
import { count, fetchPage, type ServerDirectory, text, urlOf } from "./listing.ts";
import { registry } from "./registry.ts";

const githubPage = z.object({
  incomplete_results: z.boolean().catch(false),
  items: lenientList(z.object({
    full_name: z.string(),
    html_url: z.string(),
    description: text,
    stargazers_count: count,
    archived: z.literal(false).optional(),
    fork: z.literal(false).optional(),
  })),
});

const github: ServerDirectory = {
  variable: "COCKTAIL_GITHUB_API_URL",
  address: () => "https://api.github.com",
  async *search(address, term, fetch, env) {
    const token = env.GITHUB_TOKEN || env.GH_TOKEN;
    const first = urlOf(address, "/search/repositories", {
      q: `${term} mcp in:name,description`,
      sort: "stars",
      per_page: "100",
    });
    let url: URL | null = first;
    // Few pages: without a token GitHub allows ten searches a minute.
    for (let number = 0; number < 3 && url?.origin === first.origin; number++) {
      const found: { body: z.output<typeof githubPage>; headers: Headers } = await fetchPage(url, githubPage, {
        ...fetch,
        headers: token ? { authorization: `Bearer ${token}` } : {},
      });
      yield found.body.items.map(({ full_name, description = "", html_url, stargazers_count }) => (
        { name: full_name, description, repository: html_url, stars: stargazers_count }
      ));
      if (found.body.incomplete_results) {
        throw new CocktailError("fetch_failed", "The search timed out, so its results are incomplete");
      }
      url = URL.parse(/<([^>]+)>;\s*rel="next"/.exec(found.headers.get("link") ?? "")?.[1] ?? "");
    }
  },
};

const npmPage = z.object({
  objects: lenientList(z.object({
    package: z.object({
      name: z.string(),
      version: text,
      description: text,
      links: z.object({ repository: text }).catch({}),
    }),
    downloads: z.object({ weekly: count }).catch({}),
  })),
});

const npm: ServerDirectory = {
  variable: "COCKTAIL_NPM_URL",
  async address() {
    // Ask npm in an empty folder. A project's .npmrc could name any host, and put the user's environment variables into
    // the address.
    using empty = temporaryFolder("cocktail-npm-");
    return which("npm") &&
      (await run(["npm", "config", "get", "registry"], { cwd: empty.path, timeoutMs: 10_000 })).stdout.trim();
  },
  async *search(address, term, fetch) {
    const { body } = await fetchPage(
      urlOf(address, "/-/v1/search", { text: `${term} mcp`, size: "100" }),
      npmPage,
      fetch,
    );
    // The search is loose, and returns the domain's ordinary libraries too.
    yield body.objects.filter(({ package: found }) =>
      /mcp|model context protocol/i.test(`${found.name} ${found.description}`)
    )
      .map(({ package: { name, version, description = "", links }, downloads }) => ({
        name,
        description,
        repository: links.repository,
        package: { registry: "npm", name, version },
        downloads: downloads.weekly,
      }));
  },
};

export const SOURCES = { registry, github, npm };
