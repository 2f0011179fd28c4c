// A real Postgres of the test's own, on a free loopback port.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Argv, run, start } from "../../../lib/sys/process.ts";
import { eventually, freePort } from "../../support/processes.ts";
import { required } from "./packages.ts";

/** Use with `await using`. It has the database `shop`, with the tables `users` and `orders`. */
export async function postgres() {
  const bin = dirname(globSync("/usr/lib/postgresql/*/bin/initdb").at(-1) ?? required("initdb"));
  const folder = Deno.makeTempDirSync({ prefix: "cocktail-pg-" });
  Deno.chmodSync(folder, 0o777);
  // Postgres refuses to run as root.
  const asUser = Deno.uid() === 0 ? ["setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups"] : [];
  const program = (name: string, ...args: string[]) =>
    [...asUser, join(bin, name), "-D", join(folder, "data"), ...args] as Argv;
  const options = { cwd: folder, clearEnv: true, env: { PATH: "/usr/bin:/bin" }, timeoutMs: 60_000 };
  const made = await run(program("initdb", "-U", "app", "-A", "trust", "-E", "UTF8", "--no-sync"), options);
  assert.equal(made.code, 0, made.stderr);
  const port = freePort();
  const server = start(program("postgres", "-p", `${port}`, "-h", "127.0.0.1", "-k", "", "-F"), {
    ...options,
    stdout: "null",
    stderr: "null",
  });
  const url = (database = "shop") => `postgresql://app:s3cret-pw@127.0.0.1:${port}/${database}`;
  const ask = (database: string, sql: string) => run([join(bin, "psql"), "-XwAt", url(database), "-c", sql], options);
  await eventually("Postgres is up", async () => (await ask("postgres", "create database shop")).code === 0, 60_000);
  const sql = async (text: string) => {
    const { code, stdout, stderr } = await ask("shop", text);
    assert.equal(code, 0, stderr);
    return stdout.trim();
  };
  await sql(`create table users (id int, name text); insert into users values (1, 'ann'), (2, 'bob');
    create table orders (id int, user_id int, name text); insert into orders values (101, 1, 'book')`);
  const stop = async () => {
    // SIGTERM would wait for the clients to leave.
    await run(program("pg_ctl", "stop", "-m", "immediate"), options);
    await server.stop();
  };
  return {
    url,
    port,
    sql,
    stop,
    [Symbol.asyncDispose]: () => stop().then(() => Deno.removeSync(folder, { recursive: true })),
  };
}
