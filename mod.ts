export { CocktailError } from "./lib/sys/errors.ts";
