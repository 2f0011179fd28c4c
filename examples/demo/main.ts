// The whole loop in a temporary folder. Every line of output comes from the real program.
import { Stage } from "./stage.ts";

using stage = new Stage();
await stage.quietly(["git", "init", "--quiet"]);
