import { createHash } from "node:crypto";
import { shellQuote } from "../../lib/sys/text.ts";
import { httpServer } from "./http.ts";
import { COCKTAIL } from "./sandbox.ts";

const ASSETS = [`cocktail-${Deno.build.target}`, "cocktail-x86_64-pc-windows-msvc.exe"];
/** In the executable's place: a script that starts the program under test. */
const PROGRAM = `#!/bin/sh\nCOCKTAIL_INVOKED_AS=\${0##*/} exec ${COCKTAIL.map(shellQuote).join(" ")} "$@"\n`;

/** A release on loopback. Under `/tampered` its program does not match its checksum. */
export function releaseServer() {
  const checksums = ASSETS.map((name) => `${createHash("sha256").update(PROGRAM).digest("hex")}  ${name}\n`).join("");
  return httpServer((_, { pathname }) => {
    if (pathname.endsWith("/checksums.txt")) return new Response(checksums);
    if (!ASSETS.some((name) => pathname.endsWith(`/${name}`))) return new Response("", { status: 404 });
    return new Response(pathname.startsWith("/tampered") ? `${PROGRAM}#` : PROGRAM);
  });
}
