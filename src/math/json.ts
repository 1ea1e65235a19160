/** Indented JSON, with each list of numbers on one line. */
export function readableJson(data: unknown): string {
  // A raw line break cannot stand inside a JSON string, so this matches only real lists.
  return JSON.stringify(data, undefined, 2).replace(
    /\[\n[-+.,\de\s]+\]/g,
    (list) => `[${JSON.parse(list).join(", ")}]`,
  );
}
