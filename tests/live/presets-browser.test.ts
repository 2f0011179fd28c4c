import assert from "node:assert/strict";
import { httpServer } from "../support/http.ts";
import { eventually } from "../support/processes.ts";
import { type Sandbox, sandbox } from "../support/sandbox.ts";
import { guarded, guardedServer, setup, statuses } from "./presets-support.ts";
import { provide } from "./support/clients.ts";

const ARMS = ["playwright-mcp", "chrome-devtools", "playwright-cli", "agent-browser"];
const PAGE = `<title>kept</title><input id="name">
  <button id="del" onclick="if (confirm('Sure?')) document.title = 'deleted'">Delete</button>`;

/** Whatever is still running with the sandbox's home, which a daemon keeps when it leaves its process group. */
async function survivors(box: Sandbox): Promise<string> {
  const script = 'grep -lszxF "HOME=$1" /proc/[0-9]*/environ';
  return (await box.exec(["sh", "-c", script, "sh", box.home], { env: { HOME: "/" } })).stdout;
}

Deno.test("the browser preset, on Chromium", async ({ step }) => {
  using box = sandbox();
  await provide(box, "@playwright/mcp", "playwright-mcp");
  await provide(box, "chrome-devtools-mcp", "chrome-devtools-mcp");
  await provide(box, "@playwright/cli", "playwright-cli");
  await provide(box, "agent-browser", "agent-browser");
  // The documented step for root. A user namespace cannot start Chromium's sandbox either.
  Object.assign(box.env, { PLAYWRIGHT_MCP_SANDBOX: "false", PUPPETEER_DANGEROUS_NO_SANDBOX: "true" });
  await using app = httpServer(() => new Response(PAGE, { headers: { "content-type": "text/html" } }));
  const nothingIsLeft = () => eventually("every browser has gone", async () => !await survivors(box), 5000);

  await step("no arm is green without a browser", async () => {
    box.env.CHROMIUM = box.path("no-such-browser");
    const { of, why } = await setup(box, "browser").finally(() => delete box.env.CHROMIUM);
    assert.deepEqual(ARMS.map((id) => of[id]), ["DEGRADED", "DEGRADED", "NOT_RUNNING", "NOT_RUNNING"], why);
    await nothingIsLeft();
  });

  await step("every arm is operational, and leaves no process or file behind", async () => {
    const files = () => [...Deno.readDirSync(box.project)].map(({ name }) => name).sort();
    const before = files();
    const { of, why } = await statuses(box, ["doctor", "--timeout", "50"]);
    assert.deepEqual(ARMS.map((id) => of[id]), ARMS.map(() => "OPERATIONAL"), why);
    await nothingIsLeft();
    assert.deepEqual(files(), before);
  });

  await step("a script says yes to a confirm dialog", async () => {
    await using server = await guardedServer(box, "chrome-devtools");
    await server.call("navigate_page", { pageId: 1, url: app.url });
    const click = { pageId: 1, function: "() => { del.click(); return document.title; }" };
    assert.match(await server.guarded("evaluate_script", { ...click, dialogAction: "dismiss" }), /"kept"/);
    assert.match(await server.guarded("evaluate_script", click, "devtools-script-accepts-dialog"), /"deleted"/);
  });

  await step("agent-browser types a flag into the field, and never calls a function", async () => {
    // A command's process group ends with it, so the daemon needs one of its own.
    const opened = await box.exec(["setsid", "--wait", "agent-browser", "open", app.url]);
    try {
      assert.equal(opened.code, 0, opened.stderr);
      const printed = async (command: string, rule?: string) => (await guarded(box, command, rule)).stdout.trim();
      const value = ">/dev/null && agent-browser get value '#name'";
      const fill = "agent-browser fill '#name' hello";
      assert.equal(await printed(`${fill} --submit ${value}`, "agent-browser-flag-typed"), "hello --submit");
      assert.equal(await printed(`${fill} ${value}`), "hello");
      assert.equal(
        await printed("agent-browser eval '() => document.title'", "agent-browser-function-not-called"),
        "{}",
      );
      assert.equal(await printed("agent-browser eval '(() => document.title)()'"), '"kept"');
    } finally {
      await box.exec(["agent-browser", "close"]);
      await nothingIsLeft();
    }
  });
});
