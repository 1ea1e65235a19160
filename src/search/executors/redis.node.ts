/** Reaching Redis through BullMQ and ioredis, which are optional. */
import type { Redis } from "ioredis";
import { FeatureUnavailableError, SceneError, SimulationError } from "../../base/errors.ts";

/** Milliseconds to wait for the server to answer. */
export const PATIENCE = 4000;
const RETRY_INTERVAL = 500;

export interface Connection {
  bullmq: typeof import("bullmq");
  /** It has connected once, and from then on reconnects by itself. */
  client: Redis;
  /** The host and port, without any password. */
  server: string;
}

export function unreachable(server: string, reason: string): SimulationError {
  return new SimulationError(`cannot reach Redis at ${server}: ${reason}.`, {
    field: "url",
    fix: "start redis-server there, or correct the URL and its password.",
  });
}

export async function connect(url: string): Promise<Connection> {
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || !/^rediss?:$/.test(parsed.protocol) || !parsed.hostname || !/^(\/\d*)?$/.test(parsed.pathname)) {
    throw new SceneError("the Redis URL must have the form redis://[user:password@]host[:port][/database].", {
      field: "url",
      fix: "give one such as redis://127.0.0.1:6379, or rediss:// for TLS.",
    });
  }
  const [bullmq, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]).catch((cause) => {
    if (cause.code !== "ERR_MODULE_NOT_FOUND") throw cause;
    const details = { fix: "npm install bullmq ioredis", cause };
    throw new FeatureUnavailableError("Redis needs the packages bullmq and ioredis.", details);
  });
  const server = `${parsed.hostname}:${parsed.port || 6379}`;
  const client = new Redis(url, { maxRetriesPerRequest: null, retryStrategy: () => RETRY_INTERVAL });
  let timer: NodeJS.Timeout | undefined;
  try {
    await new Promise((resolve, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer in ${PATIENCE / 1000} s`)), PATIENCE);
      // The listener stays: an unheard error of a later reconnection would be printed.
      client.once("ready", resolve).on("error", reject);
    });
  } catch (cause) {
    client.disconnect();
    const { code, message } = cause as NodeJS.ErrnoException;
    throw unreachable(server, code === "ECONNREFUSED" ? "nothing listens there" : message.replace(/\.$/, ""));
  } finally {
    clearTimeout(timer);
  }
  return { bullmq, client, server };
}
