// Writes the code-split bundle to dist/, and arranges it so that the hook starts quickly.
import { type Identifier, type Literal, parse, tokenizer, tokTypes } from "acorn";
import MagicString from "magic-string";
import { asciiOnly, fingerprint } from "../lib/sys/text.ts";

const read = (name: string) => Deno.readTextFileSync(`dist/${name}`);
const write = (name: string, code: string) => Deno.writeTextFileSync(`dist/${name}`, code);
const remove = (name: string) => Deno.removeSync(`dist/${name}`, { recursive: true });
const files = () => [...Deno.readDirSync("dist")].map(({ name }) => name).sort();
const syntaxOf = (code: string) => parse(code, { ecmaVersion: "latest", sourceType: "module" });
const nameOf = (node: Identifier | Literal) => node.type === "Identifier" ? node.name : String(node.value);
/** Of other chunks. A built-in module is no file. */
const importsOf = (code: string) =>
  syntaxOf(code).body.filter((node) => node.type === "ImportDeclaration")
    .filter(({ source }) => !nameOf(source).startsWith("node:"));
const fileOf = ({ source }: { source: Literal }) => nameOf(source).replace("./", "");

async function bundle(...args: string[]): Promise<void> {
  const { code } = await new Deno.Command(Deno.execPath(), { args: ["bundle", "--quiet", "--minify", ...args] }).spawn()
    .status;
  if (code !== 0) Deno.exit(code);
}

/** At start-up Deno reads every module that a literal `import()` can reach. */
function withHiddenImports(code: string): string {
  return code.replace(/\bimport\(("\.\/[\w-]+\.js")\)/g, "import(import.meta.resolve($1))");
}

/**
 * One character beyond ASCII makes V8 keep the whole text at two bytes a character, which takes a millisecond to load.
 * The bundler escapes those in strings, and leaves those in regexes.
 */
function withAsciiRegexes(original: string): string {
  const code = new MagicString(original);
  for (const { type, start, end } of tokenizer(original, { ecmaVersion: "latest", sourceType: "module" })) {
    const token = original.slice(start, end);
    // A character after a backslash is left, since its escape would read differently there.
    if (type === tokTypes.regexp) code.overwrite(start, end, token.split(/(\\[^])/).map(unlessEscaped).join(""));
  }
  return code.toString();
}

const unlessEscaped = (part: string) => part.startsWith("\\") ? part : asciiOnly(part);

/** The chunks that a module loads as it starts. */
function chunksOf(entry: string): string[] {
  const found = new Set([entry]);
  for (const name of found) importsOf(read(name)).forEach((node) => found.add(fileOf(node)));
  return [...found].slice(1);
}

/**
 * Each file costs the hook time, so an entry and the chunks that it loads become one.
 * The rest of the program is pointed at that one, so that no class or state exists twice.
 */
async function joinChunks(entry: string): Promise<void> {
  const chunks = chunksOf(entry);
  const joinedName = (chunk: string, name: Identifier | Literal) => `${nameOf(name)}_${chunks.indexOf(chunk)}`;
  const forwarded = chunks.map((chunk) => {
    const names = syntaxOf(read(chunk)).body.filter((node) => node.type === "ExportNamedDeclaration")
      .flatMap(({ specifiers }) => specifiers.map(({ exported }) => exported));
    return `export{${names.map((name) => `${nameOf(name)} as ${joinedName(chunk, name)}`)}}from"./${chunk}";`;
  });
  write("parts.js", [...forwarded, `export*from"./${entry}";`].join("\n"));
  await bundle("--output", "dist/joined.js", "dist/parts.js");
  ["parts.js", ...chunks].forEach(remove);
  Deno.renameSync("dist/joined.js", `dist/${entry}`);
  for (const name of files()) {
    const code = new MagicString(read(name));
    if (name !== entry && !chunks.some((chunk) => code.original.includes(chunk))) continue;
    for (const node of importsOf(code.original).filter((node) => chunks.includes(fileOf(node)))) {
      const names = node.specifiers.filter((specifier) => specifier.type === "ImportSpecifier")
        .map(({ imported, local }) => `${joinedName(fileOf(node), imported)} as ${local.name}`);
      code.overwrite(node.start, node.end, `import{${names}}from"./${entry}";`);
    }
    write(name, withOneImportOfEach(code.toString()));
  }
}

/** Deno resolves every import statement apart, and joining leaves dozens that name the same file. */
function withOneImportOfEach(original: string): string {
  const code = new MagicString(original);
  const named = importsOf(original).filter(({ specifiers }) =>
    specifiers.every(({ type }) => type === "ImportSpecifier")
  );
  for (const [file, [first, ...others]] of Map.groupBy(named, fileOf)) {
    if (!first || file === first.source.value) continue;
    const names = [first, ...others].flatMap(({ specifiers }) =>
      specifiers.map(({ start, end }) => original.slice(start, end))
    );
    code.overwrite(first.start, first.end, `import{${names}}from"./${file}";`);
    for (const { start, end } of others) code.remove(start, end);
  }
  return code.toString();
}

/** Gives every chunk a name that is this build's alone, so that a running server finds its own after an upgrade. */
function nameAfterBuild(): void {
  const chunks = files().filter((name) => name !== "cli.js");
  const build = fingerprint(files().map(read).join());
  const renamed = (name: string) => chunks.includes(name) ? name.replace(/\.js$/, `${build}.js`) : name;
  for (const name of files()) {
    const code = read(name).replace(/"\.\/([\w-]+\.js)"/g, (_, chunk) => `"./${renamed(chunk)}"`);
    remove(name);
    write(renamed(name), code);
  }
}

await bundle("--code-splitting", "--outdir", "dist", "cli.ts");
for (const name of files()) write(name, withHiddenImports(read(name)));
const hook = files().find((name) => name.startsWith("hook-io-"));
if (!hook) throw new Error("The bundle has no chunk for lib/terminal/hook-io.ts");
// What cli.js itself imports is joined with the hook too.
write(hook, importsOf(read("cli.js")).map((node) => `import"./${fileOf(node)}";`).join("") + read(hook));
await joinChunks(hook);
write(hook, withAsciiRegexes(read(hook)));
nameAfterBuild();
