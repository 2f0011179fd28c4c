// The whole loop in a temporary folder. Every line of output comes from the real program.
import doctor from "./doctor.ts";
import gateway from "./gateway.ts";
import guard from "./guard.ts";
import { Stage } from "./stage.ts";

using stage = new Stage();
await stage.quietly(["git", "init", "--quiet"]);
for (const step of [guard, doctor, gateway]) await step(stage);
