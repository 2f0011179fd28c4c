// Moves functions of a module into a comment, which costs next to nothing to load. Each leaves a stub, which compiles it
// when it is first called. That takes `eval`, the only way to get code without waiting, with the module's variables.
import { type Function as FunctionNode, parse } from "acorn";
import { recursive } from "acorn-walk";
import MagicString from "magic-string";

/** These mean something else, or nothing, in a function that is evaluated by itself. */
const NEEDS_ITS_PLACE = /\bsuper\b|import\.meta|new\.target/;

/** Stands for the `*` before a `/`, which would end the comment. */
const STAR = "<star>";

/** `$moved` holds the comment. The names have a `$`, so that they hide none of the module's from `eval`. */
const STUB_MAKER = `function $stubFor($start, $end) {
  let $function;
  return function () {
    $function ??= eval("(" + String($moved).slice($start, $end).replaceAll("${STAR}", "*") + ")");
    return $function.apply(this, arguments);
  };
}
`;

/**
 * Only functions that see no variables but the module's are moved, each with all that it holds.
 *
 * @param staying The places at which the functions end that are to stay.
 */
export function withDeferredFunctions(original: string, staying: ReadonlySet<number>): string {
  if (original.includes(STAR)) throw new Error(`The module must not hold ${STAR}`);
  const code = new MagicString(original);
  const hoisted: string[] = [];
  let holder = "function $moved(){/* ";

  const mayMove = ({ start, end }: FunctionNode) =>
    !staying.has(end) && !NEEDS_ITS_PLACE.test(original.slice(start, end));
  const stubFor = (source: string) => {
    const start = holder.length;
    holder += source.replaceAll("*/", `${STAR}/`);
    return ` $stubFor(${start},${holder.length})`;
  };
  /** A declaration or a method, as an expression. It has no name, which would hide the module's variable. */
  const expressionOf = ({ async, generator, id, start, end }: FunctionNode) =>
    `${async ? "async " : ""}function${generator ? "*" : ""}${original.slice(id?.end ?? start, end)}`;

  recursive(parse(original, { ecmaVersion: "latest", sourceType: "module" }), undefined, {
    Program({ body }, _, visit) {
      // Other statements, such as a loop, have variables of their own.
      for (const node of body) if (/^(?:Variable|Function)Declaration$/.test(node.type)) visit(node, _);
    },
    FunctionDeclaration(node) {
      if (!mayMove(node)) return;
      hoisted.push(`var ${node.id?.name}=${stubFor(expressionOf(node))};`);
      code.overwrite(node.start, node.end, ";");
    },
    Function(node) {
      const { start, end } = node;
      if (mayMove(node)) code.overwrite(start, end, stubFor(original.slice(start, end)));
    },
    Property(node, _, visit) {
      if (!node.method) return node.kind === "init" ? visit(node.value, _) : undefined;
      const method = node.value as FunctionNode;
      if (mayMove(method) && !method.async && !method.generator) {
        code.overwrite(method.start, method.end, `:${stubFor(expressionOf(method))}`);
      }
    },
    // Its methods may use private names, and to move them gains nothing.
    Class() {},
  });
  return `${STUB_MAKER}${hoisted.join("")}${code}\n${holder} */}\n`;
}
