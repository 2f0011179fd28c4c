// What the gate needs for a call that may concern a lesson. On the hook's path: no `node:` imports here.
export { fittedTo } from "./fitted-fix.ts";
export { consequencesOf, lessonFor, watchingForFix } from "./learning.ts";
export { ReadCall } from "./read-call.ts";
export { blamesIn } from "./read-error.ts";
