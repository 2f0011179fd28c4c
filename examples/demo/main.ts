// The whole loop in a temporary folder. Every line of output comes from the real program.
import doctor from "./doctor.ts";
import gateway from "./gateway.ts";
import guard from "./guard.ts";
import learn from "./learn.ts";
import { Stage } from "./stage.ts";
import trial from "./trial.ts";

using stage = new Stage();
await stage.quietly(["git", "init", "--quiet"]);
for (const step of [guard, doctor, learn, trial, gateway]) await step(stage);
