// Makes the kernel's `@unmanaged` classes into structs as C has them. AssemblyScript alone would store a pointer for a
// struct inside a struct; here it lies in place. Every struct gets `copy` and `clear`, one marked `@lanes` gets a view of
// two neighbours at once (see simd.as.ts), and TypeScript gets a class that reads and writes each in the kernel's memory.
import ts from "typescript";

const NUMBERS = { f64: 8, i32: 4, bool: 1 };
const POINTER = 4;
const isStruct = (node) =>
  ts.isClassDeclaration(node) && !node.typeParameters && node.modifiers?.some((m) => m.getText() === "@unmanaged");
const structsIn = (source) =>
  ts.createSourceFile("kernel.ts", source, ts.ScriptTarget.Latest, true).statements.filter(isStruct);
const alignUp = (offset, alignment) => Math.ceil(offset / alignment) * alignment;
const range = (count) => Array.from({ length: count }, (_, i) => i);

/** Each struct of these sources by name: its size, and its fields with their offsets in bytes. */
export function layOutStructs(sources) {
  const declared = new Map(sources.flatMap(structsIn).map((node) => [node.name.text, node]));
  const structs = new Map();
  function layOut(name) {
    if (structs.has(name)) return structs.get(name);
    let size = 0;
    const fields = declared
      .get(name)
      .members.filter(ts.isPropertyDeclaration)
      .map((member) => {
        const type = member.type.getText();
        const [struct, element] = [declared.has(type) ? layOut(type) : undefined, /^List<(\w+)>$/.exec(type)?.[1]];
        const bytes = struct?.size ?? NUMBERS[type] ?? POINTER;
        const offset = alignUp(size, Math.min(bytes, 8));
        size = offset + bytes;
        return { name: member.name.getText(), type, struct, element, offset };
      });
    const lanes = declared.get(name).modifiers.some((modifier) => modifier.getText() === "@lanes");
    structs.set(name, { name, fields, size: alignUp(size, 8), lanes });
    return structs.get(name);
  }
  [...declared.keys()].forEach(layOut);
  return structs;
}

const THIS = "changetype<usize>(this)";

/** A field as a getter and a setter at its offset. */
function accessors({ name, type, struct, offset }) {
  const get = struct ? `changetype<${type}>(${THIS} + ${offset})` : `load<${type}>(${THIS}, ${offset})`;
  const set = struct ? `this.${name}.copy(value)` : `store<${type}>(${THIS}, value, ${offset})`;
  return `@inline get ${name}(): ${type} { return ${get}; } @inline set ${name}(value: ${type}) { ${set}; }`;
}

/** The struct's bytes as words, which give it its size, and the methods on them. */
function storage({ name, size }) {
  const words = range(size / 8);
  const each = (statement) => words.map((i) => `this.word$${i} = ${statement(i)};`).join(" ");
  const methods = `@inline copy(from: ${name}): void { ${each((i) => `from.word$${i}`)} } @inline clear(): void { ${each(() => 0)} }`;
  return `${words.map((i) => `word$${i}: u64;`).join(" ")} ${methods}`;
}

/** The offsets of all doubles in a struct, in order. */
const doublesOf = ({ fields }, base = 0) =>
  fields.flatMap(({ type, struct, offset }) =>
    struct ? doublesOf(struct, base + offset) : type === "f64" ? [base + offset] : [],
  );

/** A class for `struct` in two places `stride` bytes apart. `set` writes all of its doubles, two at a time. */
function lanesView(name, struct, stride, extra = "") {
  const lane = (offset, i) => `v128.store64_lane(${THIS}, value, ${i}, ${offset + i * stride});`;
  const members = struct.fields.map((field) => {
    const { offset } = field;
    if (field.struct)
      return `@inline get ${field.name}(): ${name}$${field.name} { return changetype<${name}$${field.name}>(${THIS} + ${offset}); }`;
    if (field.type !== "f64") return "";
    const gather = `v128.load64_lane(${THIS}, v128.load64_zero(${THIS}, ${offset}), 1, ${offset + stride})`;
    return `@inline get ${field.name}(): v128 { return ${gather}; } @inline set ${field.name}(value: v128) { ${lane(offset, 0)} ${lane(offset, 1)} }`;
  });
  const doubles = doublesOf(struct);
  const stores = doubles.flatMap((offset, i) =>
    [0, 1].map((k) => {
      if (i % 2 === 1) return "";
      if (i + 1 === doubles.length) return `v128.store64_lane(${THIS}, v${i}, ${k}, ${offset + k * stride});`;
      return `v128.store(${THIS}, v128.shuffle<f64>(v${i}, v${i + 1}, ${k}, ${k + 2}), ${offset + k * stride});`;
    }),
  );
  const set = `@inline set(${doubles.map((_, i) => `v${i}: v128`).join(", ")}): void { ${stores.join(" ")} }`;
  const inner = struct.fields
    .filter((field) => field.struct)
    .map((field) => lanesView(`${name}$${field.name}`, field.struct, stride));
  return `@unmanaged export class ${name} { ${members.join(" ")} ${set} ${extra} } ${inner.join(" ")}`;
}

/** `source` as AssemblyScript takes it. Lines keep their numbers, so that the compiler's messages point at the right one. */
export function expandStructs(source, structs) {
  for (const node of structsIn(source).reverse()) {
    const struct = structs.get(node.name.text);
    const replace = (start, end, text) => (source = source.slice(0, start) + text + source.slice(end));
    const name = `${struct.name}Lanes`;
    const at = `@inline static at(list: List<${struct.name}>, i: i32): ${name} { return changetype<${name}>(list[i]); }`;
    replace(
      node.end - 1,
      node.end,
      `${storage(struct)} } ${struct.lanes ? lanesView(name, struct, struct.size, at) : ""}`,
    );
    const members = node.members.filter(ts.isPropertyDeclaration);
    for (const i of range(members.length).reverse())
      replace(members[i].getStart(), members[i].end, accessors(struct.fields[i]));
  }
  return source.replace(/^@lanes$/gm, "");
}

/** Every list in a struct and in those inside it, as `"path": [offset of the pointer, bytes of an element]`. */
function listsOf({ fields }, structs, path = "", base = 0) {
  return fields.flatMap(({ name, struct, element, offset }) => {
    if (struct) return listsOf(struct, structs, `${path}${name}.`, base + offset);
    return element ? [`"${path}${name}": [${base + offset}, ${NUMBERS[element] ?? structs.get(element).size}]`] : [];
  });
}

/** The TypeScript module of views. They are built on src/solvers/rod/heap.ts. */
export function structViews(structs) {
  const view = ({ name, type, struct, element, offset }) => {
    const at = `this.address + ${offset}`;
    const [double, int] = [`this.heap.doubles[(${at}) >> 3]`, `this.heap.ints[(${at}) >> 2]`];
    const pair = (own, get, set) =>
      `  get ${name}(): ${own} { return ${get}; }\n  set ${name}(value: ${own}) { ${set}; }`;
    if (struct) return `  get ${name}(): ${type} { return new ${type}(this.heap, ${at}); }`;
    if (type === "bool")
      return pair("boolean", `this.heap.bytes[${at}] !== 0`, `this.heap.bytes[${at}] = Number(value)`);
    if (!element)
      return type === "f64" ? pair("number", double, `${double} = value`) : pair("number", int, `${int} = value`);
    const Element = element in NUMBERS ? "Struct" : element;
    const list = `new List(this.heap, ${int}, ${Element}, ${NUMBERS[element] ?? structs.get(element).size})`;
    return pair(`List<${Element}>`, list, `${int} = value.address`);
  };
  const classes = [...structs.values()].map((struct) => {
    const lists =
      struct.name === "World" ? `  static readonly LISTS = { ${listsOf(struct, structs).join(", ")} } as const;\n` : "";
    return `export class ${struct.name} extends Struct {\n  static readonly SIZE = ${struct.size};\n${lists}${struct.fields.map(view).join("\n")}\n}\n`;
  });
  return `import { List, Struct } from "../solvers/rod/heap.ts";\n\n${classes.join("\n")}`;
}
