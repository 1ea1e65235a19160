/** Writing MJCF as text, and reading and editing robot files as documents. */
import { DOMParser, XMLSerializer, type Element } from "@xmldom/xmldom";

type Attributes = Record<string, string | number | boolean | ArrayLike<number> | undefined>;

const escape = (text: string): string => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** One element. Lists of numbers are joined with spaces, and undefined attributes are left out. */
export function tag(name: string, attributes: Attributes = {}, ...content: (string | string[])[]): string {
  const written = Object.entries(attributes).flatMap(([key, value]) => {
    if (value === undefined) return [];
    return ` ${key}="${typeof value === "object" ? Array.from(value).join(" ") : escape(String(value))}"`;
  });
  return `<${name}${written.join("")}>${content.flat().join("")}</${name}>`;
}

/** The root element. It throws a plain error that says where the text is not XML. */
export function parseXml(text: string): Element {
  // Real files use prefixes such as `xacro:` and `sensor:` without declaring them, and put rows of dashes in comments.
  const prefixes = Array.from(text.matchAll(/[<\s]([A-Za-z_][\w.-]*):[A-Za-z_]/g), ([, prefix]) => prefix);
  const xmlns = Object.fromEntries(prefixes.filter((name) => !/^xml/.test(name)).map((name) => [name, `urn:${name}`]));
  const bare = text.replace(/<!--[^]*?-->|<\?xml[^]*?\?>|^\uFEFF/g, (skipped) => skipped.replace(/[^\n]/g, ""));
  let problem: string | undefined;
  const parser = new DOMParser({
    xmlns,
    onError(level, message, { locator }) {
      if (level !== "warning") problem ??= `${message} (line ${Math.max(1, locator?.lineNumber ?? 1)})`;
    },
  });
  try {
    const root = parser.parseFromString(bare, "text/xml").documentElement;
    if (root && !problem) return root;
  } catch (error) {
    problem ??= (error as Error).message;
  }
  throw new Error(problem);
}

export function serialize(element: Element): string {
  return new XMLSerializer().serializeToString(element);
}

/** The child elements, or those with one of the given tag names. */
export function children(parent: Element | undefined, ...names: string[]): Element[] {
  const elements = Array.from(parent?.childNodes ?? []).filter((node) => node.nodeType === 1) as Element[];
  return names.length > 0 ? elements.filter((element) => names.includes(element.tagName)) : elements;
}

export function child(parent: Element | undefined, name: string): Element | undefined {
  return children(parent, name).at(0);
}

export function descendants(root: Element, name: string): Element[] {
  return Array.from(root.getElementsByTagName(name));
}

export function remove(elements: Element[]): void {
  for (const element of elements) element.parentNode?.removeChild(element);
}

/** The elements in all of a file's sections of one kind, such as its sensors. */
export function sectionItems(root: Element, section: string): Element[] {
  return children(root, section).flatMap((element) => children(element));
}

/** Appends the element that `xml` describes. */
export function append(parent: Element, xml: string): void {
  const { ownerDocument } = parent;
  if (ownerDocument) parent.appendChild(ownerDocument.importNode(parseXml(xml), true));
}
