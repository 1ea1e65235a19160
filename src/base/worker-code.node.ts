/** Starting Node's worker threads. It sits in the lowest layer because both the solvers and the search start them. */
import { extname } from "node:path";

/**
 * Code for `new Worker(code, { eval: true })` that loads the module `name`, which lies beside the one at `beside`.
 * A worker inherits `--input-type`, which Node accepts only for code given as text.
 */
export function workerCode(name: string, beside: string): string {
  const extension = extname(beside);
  const load = (url: string): string => `import(${JSON.stringify(url)})`;
  const entry = load(new URL(`${name}${extension}`, beside).href);
  if (extension !== ".ts") return entry;
  // Run from the source, as in the tests. On Node 20, tsx does not reach workers by itself.
  return `${load(import.meta.resolve("tsx/esm/api"))}.then((tsx) => tsx.register()).then(() => ${entry})`;
}
