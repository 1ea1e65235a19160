/** What the demonstrations' pages share: the worker, the viewer, and the status line. */
import type { Recording } from "alloy-rods/io";
import { create_viewer, type Viewer, type ViewerSettings } from "alloy-rods/viewer";
import { proxy, wrap } from "comlink";
import type { Message, Send } from "./sims/stream.ts";
import type { Sims } from "./worker.ts";

const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
worker.onerror = () => report("The simulation's worker did not load. Serve this site over HTTP.", "bad");
export const sims = wrap<Sims>(worker);

export function byId<Type extends HTMLElement = HTMLInputElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

export function report(text: string, tone: "busy" | "good" | "bad" | "plain" = "plain"): void {
  const status = byId("status");
  if (status.textContent !== text) Object.assign(status, { textContent: text, className: tone });
}

/** Keeps the `<output>` of a slider up to date, and gives a function that sets both. */
export function slider(id: string, format: (value: number) => string): (value: number) => void {
  const [input, output] = [byId(id), document.querySelector(`output[for="${id}"]`) as HTMLOutputElement];
  const label = (value: number): string => (output.value = input.ariaValueText = format(value));
  input.addEventListener("input", () => label(input.valueAsNumber));
  label(input.valueAsNumber);
  return (value) => label((input.valueAsNumber = value));
}

export class Demo {
  readonly viewer: Viewer;
  recording: Recording | undefined;
  #runs = 0;

  constructor(settings: ViewerSettings) {
    try {
      this.viewer = create_viewer(byId("stage"), { panels: false, ...settings });
    } catch (error) {
      report(String(error), "bad");
      throw error;
    }
  }

  /**
   * Starts a run in the worker and plays its frames as they come. It gives the run's result, or nothing if the run
   * failed or a later one took its place.
   */
  async run<Result, Note = never>(
    start: (send: Send<Note>) => Promise<Result>,
    { onNote, framesKept = Infinity }: { onNote?: (note: Note) => void; framesKept?: number } = {},
  ): Promise<{ result: Result } | undefined> {
    const run = ++this.#runs;
    const receive = (message: Message<Note>): void => {
      if (run !== this.#runs) return;
      if ("note" in message) return onNote?.(message.note);
      if ("recording" in message) return void this.viewer.show((this.recording = message.recording));
      if (!this.recording || "end" in message) return;
      this.recording.health = message.health;
      if (this.recording.frames.push(message.frame) > framesKept) this.recording.frames.shift();
    };
    this.viewer.set({ loop: false });
    try {
      const result = await start(proxy(receive));
      if (run !== this.#runs) return undefined;
      this.viewer.set({ loop: true });
      return { result };
    } catch (error) {
      if (run === this.#runs) report((error as Error).message, "bad");
      return undefined;
    }
  }
}
