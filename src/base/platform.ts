/** Where the code runs. */

/** True in Node and its workers, and false in a browser. */
export const IN_NODE = typeof process === "object" && process.versions?.node !== undefined;
