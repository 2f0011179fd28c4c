// What the gate needs of the guard for a call that it must parse. On the hook's path: no `node:` imports here.
export { judgeSuspects } from "../guard/judge.ts";
export { placesOf } from "../guard/places.ts";
export { tamperingIn } from "./tampering.ts";
