/** The built-in parallel gripper: two fingers that slide along y, at the end of a housing along z. */
import type { Element } from "@xmldom/xmldom";
import { restingSoftness } from "../compose/softness.ts";
import { parseXml, tag } from "../xml.ts";

/** The housing is long enough to cover the handle of the built-in xArm7. */
const HOUSING_LENGTH = 0.135;
const RAIL_HALF_SIZE = [0.018, 0.052, 0.012];
const FINGER_HALF_SIZE = [0.01, 0.004, 0.03];
const PAD_FRICTION = 0.8;
/** How far the site `pinch` lies behind the fingertips, in metres. */
const PINCH_DEPTH = 0.01;
/** Each finger's travel in metres. */
const STROKE = 0.04;
/** Each finger's greatest force in newtons, and the damping in N s/m that keeps its speed under 0.2 m/s. */
const SQUEEZE = 20;
const DAMPING = 100;
/** In N/m. The full squeeze takes a target 2 mm narrower than what is held. */
const STIFFNESS = 10_000;

const solref = restingSoftness(0);

function finger(name: string, side: number): string {
  const [, halfThickness, halfLength] = FINGER_HALF_SIZE;
  return tag(
    "body",
    { name: `${name}_finger`, pos: [0, side * STROKE, HOUSING_LENGTH] },
    tag("joint", { name, type: "slide", axis: [0, side, 0], ref: STROKE, range: [0, STROKE], damping: DAMPING }),
    tag("geom", {
      type: "box",
      size: FINGER_HALF_SIZE,
      pos: [0, side * halfThickness, halfLength],
      mass: 0.05,
      friction: PAD_FRICTION,
      solref,
    }),
  );
}

/** The root of the gripper's MJCF. */
export function parallelGripper(): Element {
  const railStart = HOUSING_LENGTH - 2 * RAIL_HALF_SIZE[2];
  const palm = tag(
    "body",
    { name: "palm" },
    tag("geom", { type: "cylinder", size: 0.03, fromto: [0, 0, 0, 0, 0, railStart], mass: 0.4, solref }),
    tag("geom", { type: "box", size: RAIL_HALF_SIZE, pos: [0, 0, railStart + RAIL_HALF_SIZE[2]], mass: 0.2, solref }),
    tag("site", { name: "pinch", pos: [0, 0, HOUSING_LENGTH + 2 * FINGER_HALF_SIZE[2] - PINCH_DEPTH] }),
    finger("left", 1),
    finger("right", -1),
  );
  const gap = ["left", "right"].map((joint) => tag("joint", { joint, coef: 1 }));
  const drive = { kp: STIFFNESS, ctrlrange: [0, 2 * STROKE], forcerange: [-SQUEEZE, SQUEEZE] };
  const apart = ["left_finger", "right_finger"].map((body2) => tag("exclude", { body1: "palm", body2 }));
  return parseXml(
    tag(
      "mujoco",
      {},
      tag("worldbody", {}, palm),
      tag("contact", {}, apart),
      tag("tendon", {}, tag("fixed", { name: "gap" }, gap)),
      tag("equality", {}, tag("joint", { joint1: "left", joint2: "right", solref, solimp: [0.99, 0.999, 0.001] })),
      tag("actuator", {}, tag("position", { name: "opening", tendon: "gap", ...drive })),
    ),
  );
}
