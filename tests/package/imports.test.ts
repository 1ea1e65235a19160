import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";

const SOURCE = new URL("../../src/", import.meta.url);

/** The source files that loading `file` loads first. `import type` is erased, but `import { type X }` is not. */
function importsOf(file: string): string[] {
  const { statements } = ts.createSourceFile(file, readFileSync(new URL(file, SOURCE), "utf8"), ts.ScriptTarget.Latest);
  return statements.flatMap((node) => {
    const loads = ts.isImportDeclaration(node)
      ? node.importClause?.phaseModifier !== ts.SyntaxKind.TypeKeyword
      : ts.isExportDeclaration(node) && !node.isTypeOnly;
    const specifier = loads ? (node as ts.ExportDeclaration).moduleSpecifier : undefined;
    if (!specifier || !ts.isStringLiteral(specifier) || !specifier.text.startsWith(".")) return [];
    // The kernel leaves the ending out.
    return posix.join(posix.dirname(file), specifier.text.replace(/(\.ts)?$/, ".ts"));
  });
}

/** Each group of files that all reach one another, as its sorted names. */
function circlesIn(graph: Map<string, string[]>): string[] {
  const reach = new Map([...graph].map(([file, imports]) => [file, new Set(imports)]));
  for (const found of reach.values()) for (const file of found) graph.get(file)?.forEach((next) => found.add(next));
  const groups = [...reach].map(([file, found]) => [...found].filter((other) => reach.get(other)?.has(file)));
  return [...new Set(groups.filter((group) => group.length > 0).map((group) => group.sort().join(" ")))];
}

test("a circle is found, without the files that only lead to it or from it", () => {
  const graph = new Map(Object.entries({ a: ["b"], b: ["c"], c: ["d", "e"], d: ["b"], e: [] }));
  expect(circlesIn(graph)).toEqual(["b c d"]);
});

test("no source files import each other in a circle", () => {
  const files = readdirSync(SOURCE, { recursive: true, encoding: "utf8" })
    .map((file) => file.replaceAll("\\", "/"))
    .filter((file) => file.endsWith(".ts") && !file.startsWith("generated/"));
  const graph = new Map(files.map((file) => [file, importsOf(file)]));
  expect(graph.get("index.ts")).toContain("api/build.ts");
  expect(circlesIn(graph)).toEqual([]);
});
