// Writes the code-split bundle to dist/, and arranges it so that the hook starts quickly.
import { parse } from "acorn";
import { fullAncestor } from "acorn-walk";
import MagicString from "magic-string";
import { fingerprint } from "../lib/sys/text.ts";

async function bundle(...args: string[]): Promise<void> {
  const { code } = await new Deno.Command(Deno.execPath(), { args: ["bundle", "--quiet", "--minify", ...args] }).spawn()
    .status;
  if (code !== 0) Deno.exit(code);
}

/** At start-up Deno reads every module that a literal `import()` can reach. */
function withHiddenImports(code: string): string {
  return code.replace(/\bimport\(("\.\/[\w-]+\.js")\)/g, "import(import.meta.resolve($1))");
}

/** V8 compiles a function in parentheses at once, and only what is compiled at once gets into Deno's code cache. */
function compiledEagerly(code: string): string {
  const edited = new MagicString(code);
  fullAncestor(parse(code, { ecmaVersion: "latest", sourceType: "module" }), (node, _, ancestors) => {
    const parent = ancestors.at(-2);
    const isMethod = parent?.type === "MethodDefinition" ||
      parent?.type === "Property" && (parent.method || parent.kind !== "init");
    if (node.type === "ArrowFunctionExpression" || node.type === "FunctionExpression" && !isMethod) {
      edited.prependRight(node.start, "(").appendLeft(node.end, ")");
    } else if (node.type === "FunctionDeclaration" && parent?.type === "Program") {
      // It goes to the top, as a declaration is hoisted.
      edited.prependRight(node.start, `;var ${node.id?.name}=(`).appendLeft(node.end, ");");
      if (node.start > 0) edited.move(node.start, node.end, 0);
    }
  });
  return edited.toString();
}

await bundle("--code-splitting", "--outdir", "dist", "cli.ts");
for (const { name } of Deno.readDirSync("dist")) {
  Deno.writeTextFileSync(`dist/${name}`, withHiddenImports(Deno.readTextFileSync(`dist/${name}`)));
}

// The entry's twenty chunks become one. Whatever it loads later has its own copy of their classes and state.
await bundle("--output", "dist/entry.js", "dist/cli.js");
const entry = compiledEagerly(Deno.readTextFileSync("dist/entry.js"));
Deno.removeSync("dist/entry.js");
const name = `entry-${fingerprint(entry)}.js`;
Deno.writeTextFileSync(`dist/${name}`, entry);
Deno.writeTextFileSync("dist/cli.js", `import "./${name}";\n`);
