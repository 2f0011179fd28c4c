// Writes the code-split bundle to dist/.
import { join } from "node:path";

const args = ["bundle", "--quiet", "--minify", "--code-splitting", "--outdir", "dist", "cli.ts"];
const { code } = await new Deno.Command(Deno.execPath(), { args }).spawn().status;
if (code !== 0) Deno.exit(code);

// At start-up Deno reads every module that a literal `import()` can reach. The hook needs few of them.
for (const { name } of Deno.readDirSync("dist")) {
  const file = join("dist", name);
  const code = Deno.readTextFileSync(file);
  Deno.writeTextFileSync(file, code.replace(/\bimport\(("\.\/[\w-]+\.js")\)/g, "import(import.meta.resolve($1))"));
}
