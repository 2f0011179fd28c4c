// Builds standalone executables from dist/ into dist/release/, with their checksums.
import { createHash } from "node:crypto";
import { parseArgs } from "node:util";
import { DENO_FLAGS } from "./deno-flags.ts";

const TARGETS = [
  "x86_64-unknown-linux-gnu",
  "aarch64-unknown-linux-gnu",
  "x86_64-apple-darwin",
  "aarch64-apple-darwin",
  "x86_64-pc-windows-msvc",
];

const { target: asked = [Deno.build.target] } =
  parseArgs({ options: { target: { type: "string", multiple: true } } }).values;
const unknown = asked.find((target) => target !== "all" && !TARGETS.includes(target));
if (unknown) throw new Error(`Unknown target "${unknown}". Choose from all, ${TARGETS.join(", ")}`);

// The bundle hides its lazy imports from Deno, so each chunk is named.
const chunks = [...Deno.readDirSync("dist")].filter(({ isFile }) => isFile).map(({ name }) => `--include=dist/${name}`);
let checksums = "";
for (const target of asked.includes("all") ? TARGETS : asked) {
  const name = `cocktail-${target}${target.includes("windows") ? ".exe" : ""}`;
  const output = `dist/release/${name}`;
  const options = ["--no-check", "--no-prompt", `--target=${target}`, `--output=${output}`];
  const args = ["compile", ...DENO_FLAGS, ...options, ...chunks, "dist/cli.js"];
  const { code } = await new Deno.Command(Deno.execPath(), { args }).spawn().status;
  if (code !== 0) Deno.exit(code);
  checksums += `${createHash("sha256").update(Deno.readFileSync(output)).digest("hex")}  ${name}\n`;
}
Deno.writeTextFileSync("dist/release/checksums.txt", checksums);
