/** A server on a free loopback port. Use with `await using`. Open requests do not hold up its end. */
export function httpServer(
  handler: (request: Request, url: URL) => Response | Promise<Response>,
  hostname = "127.0.0.1",
) {
  const ending = new AbortController();
  const server = Deno.serve(
    { hostname, port: 0, signal: ending.signal, onListen() {} },
    (request) => handler(request, new URL(request.url)),
  );
  const { port } = server.addr;
  return {
    port,
    url: `http://${hostname.includes(":") ? `[${hostname}]` : hostname}:${port}`,
    async [Symbol.asyncDispose]() {
      ending.abort();
      await server.finished;
    },
  };
}

/** Holds a port, and never answers. Use with `using`. */
export function deafListener() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return { port: listener.addr.port, [Symbol.dispose]: () => listener.close() };
}

/** A port that refuses connections. One that stays open keeps a parallel test from being given it. Use with `using`. */
export async function closedPort(hostname = "127.0.0.1") {
  using listener = Deno.listen({ hostname, port: 0 });
  const { port } = listener.addr;
  const ends = await Promise.all([listener.accept(), Deno.connect({ hostname, port })]);
  return { port, [Symbol.dispose]: () => ends.forEach((end) => end.close()) };
}
