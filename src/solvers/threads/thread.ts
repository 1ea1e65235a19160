/** A worker thread, whichever platform started it. */
import type { Endpoint } from "comlink";

export interface Thread {
  endpoint: Endpoint;
  /** Says whether this thread is a reason for the process to stay alive. */
  keepAlive(alive: boolean): void;
  terminate(): void;
}

/** Starts a thread that serves a shard of the worlds. `onDeath` hears why it stopped, or never started. */
export type Spawn = (onDeath: (reason: string, fix?: string) => void) => Thread;
