/** Outside files to test against. They are not part of the project; ALLOY_TEST_DATA names their folder. */
import { join } from "node:path";

const folder = process.env.ALLOY_TEST_DATA;

/** A law's `skip` option, or the message for `context.skip`: false when the folder is known. */
export const NO_DATA = !folder && "set ALLOY_TEST_DATA to the folder of outside test files to run this";

export const dataPath = (...parts: string[]) => join(folder ?? "", ...parts);
