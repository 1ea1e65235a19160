/**
 * Writes into each body the inertia that `settotalmass` or `inertiafromgeom="true"` gives it. The first would be lost when
 * the file joins a scene, and the second cannot be compiled without the visual geoms.
 */
import type { Element } from "@xmldom/xmldom";
import { shortList } from "../../../base/suggest.ts";
import { append, children, descendants, remove, tag } from "../xml.ts";
import { compileAlone } from "./alone.ts";
import type { Reading } from "./reading.ts";

/** `isMain` is false for a model that another attaches, whose `settotalmass` MuJoCo ignores. */
export async function bakeInertias(root: Element, { files, notes }: Reading, isMain: boolean): Promise<void> {
  const compilers = children(root, "compiler");
  if (!isMain) for (const compiler of compilers) compiler.removeAttribute("settotalmass");
  const scaled = compilers.some((compiler) => Number(compiler.getAttribute("settotalmass")) > 0);
  if (!scaled && !compilers.some((compiler) => compiler.getAttribute("inertiafromgeom") === "true")) return;
  const bare = root.cloneNode(true) as Element;
  remove(children(bare, "sensor", "keyframe"));
  const instance = await compileAlone(bare, files, false);
  try {
    const { body_mass, body_ipos, body_iquat, body_inertia } = instance.arrays;
    const names = instance.names("body");
    const unwritten = new Set(names.slice(1));
    for (const body of children(root, "worldbody").flatMap((world) => descendants(world, "body"))) {
      const name = body.getAttribute("name") ?? "";
      // A <replicate> numbers its copies, which are all alike.
      const copies = names.includes(name) ? [name] : names.filter((own) => own.startsWith(name));
      const id = names.indexOf(copies[0]);
      const row = (values: Float64Array, size: number): Float64Array => values.subarray(size * id, size * (id + 1));
      remove(children(body, "inertial"));
      append(
        body,
        tag("inertial", {
          mass: body_mass[id],
          pos: row(body_ipos, 3),
          quat: row(body_iquat, 4),
          diaginertia: row(body_inertia, 3),
        }),
      );
      for (const copy of copies) unwritten.delete(copy);
    }
    if (scaled && unwritten.size > 0)
      notes.push(
        `settotalmass does not scale the bodies that the file generates or attaches: ${shortList([...unwritten])}`,
      );
  } finally {
    instance.close();
  }
  for (const compiler of compilers) {
    for (const name of ["settotalmass", "inertiafromgeom", "boundmass", "boundinertia"]) {
      if (name === "settotalmass" || name === "inertiafromgeom" || scaled) compiler.removeAttribute(name);
    }
  }
}
