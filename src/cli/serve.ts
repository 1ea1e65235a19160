/** A server on this machine alone. It has a table of answers, and never looks at the disk for a request. */
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { SceneError } from "../base/errors.ts";

export interface Answer {
  type: string;
  body: string | Uint8Array;
  status?: number;
}

/** By method and path, as `"GET /"`. Each gets the request's body. */
export type Answers = Record<string, ((body: Buffer) => Answer | Promise<Answer>) | undefined>;

export interface Server {
  /** It ends in no slash. */
  origin: string;
  close(): void;
}

const LOOPBACK = "127.0.0.1";
/** Any other host name is that of a foreign site which has been pointed at this machine. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/;

export const plain = (body: string, status = 200): Answer => ({ type: "text/plain; charset=utf-8", body, status });
export const page = (body: string): Answer => ({ type: "text/html; charset=utf-8", body });

async function answerTo(request: IncomingMessage, answers: Answers): Promise<Answer> {
  if (!OWN_HOST.test(request.headers.host ?? "")) return plain("This server answers only as 127.0.0.1.", 403);
  const method = request.method === "HEAD" ? "GET" : request.method;
  const answer = answers[`${method} ${request.url?.split("?")[0]}`];
  return answer ? answer(await buffer(request)) : plain("There is no such page.", 404);
}

/** Port 0 takes a free one. */
export async function serve(answers: Answers, port = 0): Promise<Server> {
  const server = createServer(async (request, response) => {
    const { type, body, status = 200 } = await answerTo(request, answers).catch((error) => plain(String(error), 500));
    const headers = { "Content-Type": type, "Cache-Control": "no-store", "X-Content-Type-Options": "nosniff" };
    response.writeHead(status, headers).end(body);
  });
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new SceneError(`cannot listen on port ${port}: ${code === "EADDRINUSE" ? "it is in use" : message}.`, {
      cause,
      field: "port",
      fix: "give another --port, or leave it out to take a free one.",
    });
  }
  return {
    origin: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
