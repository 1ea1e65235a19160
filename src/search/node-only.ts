/** The way to the parts of the search that need Node. The package's `browser` map leaves them out of bundles. */
import { FeatureUnavailableError } from "../base/errors.ts";
import { IN_NODE } from "../base/platform.ts";

/** `what` names the feature in the error that a browser gets. */
export async function nodeOnly(what: string): Promise<typeof import("./index.node.ts")> {
  if (IN_NODE) return import("./index.node.ts");
  throw new FeatureUnavailableError(`${what} needs Node.`, { fix: "leave it out in a browser." });
}
