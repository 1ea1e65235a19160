/** Attachments of free bodies as MJCF: one point constraint for a pivot, and three for a weld. */
import { WORLD, type Model } from "../../../model/types.ts";
import { tag } from "../xml.ts";
import { bodyName } from "./names.ts";

/** As stiff as MuJoCo allows: it raises the time constant to two steps, and caps the impedance here. */
const FIRM = { solref: [1e-5, 1], solimp: [0.9999, 0.9999, 0.001] };

export interface BodyHold {
  /** The model's attachment. */
  index: number;
  held: number;
  /** The body that carries the holder, or {@link WORLD} if that never moves. */
  holder: number;
  /** The names of its constraints. */
  points: string[];
}

export function bodyHolds({ attachments, bodies }: Model): BodyHold[] {
  return attachments.flatMap(({ held, body, joint }, index) => {
    if (held === undefined) return [];
    const carrier = bodies[body]?.carrier ?? WORLD;
    const points = Array.from({ length: joint === "weld" ? 3 : 1 }, (_, point) => `hold${index}.${point}`);
    return { index, held, holder: bodies[carrier]?.kind === "static" ? WORLD : carrier, points };
  });
}

/** Their anchors are set when they take hold. */
export function holdEqualities(model: Model): string[] {
  return bodyHolds(model).flatMap(({ held, holder, points }) => {
    const pair = { body1: bodyName(model, held), body2: holder === WORLD ? "world" : bodyName(model, holder) };
    return points.map((name) => tag("connect", { name, ...pair, anchor: [0, 0, 0], ...FIRM }));
  });
}
