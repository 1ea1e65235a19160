/** Paths of files to write. They are checked before the work starts, so that a slip does not cost the result. */
import { accessSync, constants, statSync } from "node:fs";
import { dirname, extname } from "node:path";
import { InvalidArgumentError } from "commander";

/** A parser of a path that ends in one of `extensions`, in a folder that can be written. */
export function writablePath(extensions: string[]): (path: string) => string {
  return (path) => {
    if (!extensions.includes(extname(path).slice(1).toLowerCase())) {
      throw new InvalidArgumentError(`Its name must end in .${extensions.join(", .").replace(/,(?=[^,]*$)/, " or")}.`);
    }
    try {
      accessSync(dirname(path), constants.W_OK);
    } catch {
      throw new InvalidArgumentError("Its folder must exist and be writable.");
    }
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new InvalidArgumentError("It is a folder.");
    return path;
  };
}
