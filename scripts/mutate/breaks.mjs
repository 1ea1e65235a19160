// The deliberate breaks. Each replaces text that stands once in its file. `harmless` says why one changes no result.
const inFile = (file, ...breaks) => breaks.map(([name, from, to, harmless]) => ({ name, file, from, to, harmless }));

const anchor = [
  ...inFile(
    "src/solvers/mujoco/step/anchor.ts",
    ["no pull", "+= rate * shift;", "+= 0;"],
    ["the pull pushes", "+= rate * shift;", "-= rate * shift;"],
    ["no slip is stored", "+= (moved * contacts[rows[row + Row.TANGENT] + k]) / pointCount;", "+= 0;"],
    ["no spin is stored", "table[pair + Pair.SPIN] + moment / spread", "0"],
    ["the held slip is not limited to the cone", "k < 3 && length > room", "k < 0"],
    ["the held spin is not limited to the cone", "room / Math.sqrt(spread / pointCount)", "Infinity"],
    ["the cone has no room", "cone = Math.max(cone, most / weight[row + 1]);", ""],
    ["it never lets go at the cone", "if (!inside) this.pairs.setStuck(pair, false);", ""],
    ["it never lets go at the cap", "> this.#settings.cap)", "> Infinity)"],
    ["it sticks again whatever restick is", "friction < restick * limit", "friction < limit"],
    ["it sticks again above the cap", "demand < restick * cap", "true"],
    ["it sticks while sliding", "inside && friction < restick * limit", "friction < 1.001 * restick * limit"],
    ["one partner too many", "< partners)", "<= partners)"],
    ["its work is not booked", "work[0] -= table", "void table"],
    ["its work has the wrong sign", "work[0] -= table", "work[0] += table"],
  ),
  ...inFile(
    "src/solvers/mujoco/step/grip-pairs.ts",
    ["links anchor to links", "if (a >= Mark.LINK && b >= Mark.LINK) return false;", ""],
    [
      "every pair is anchored",
      "return a === Mark.SHAPE || a === Mark.LINK || b === Mark.SHAPE || b === Mark.LINK;",
      "return true;",
    ],
    [
      "links are not anchored",
      "a === Mark.SHAPE || a === Mark.LINK || b === Mark.SHAPE || b === Mark.LINK",
      "a === Mark.SHAPE || b === Mark.SHAPE",
    ],
    ["marked shapes are not anchored", "if (stickAnchor) marks[object] = Mark.SHAPE;", "void [object, stickAnchor];"],
    ["old slip outlives letting go", "this.table.fill(0, pair + Pair.SLIP, pair + Pair.SPIN + 1);", ""],
    ["partners are not counted between steps", "+= table[pair + Pair.STUCK];", "+= 0;"],
    ["the other geom counts the partners", "? first : second;", "? second : first;"],
    ["losing contact is no event", 'this.#announce("slip", earlier, old);', ";"],
    [
      "a step without contact keeps the anchor",
      "const { contactInts } = this.#system.arrays;",
      "const { contactInts } = this.#system.arrays; if (contactCount === 0) return;",
    ],
  ),
  ...inFile(
    "src/solvers/mujoco/engine.ts",
    ["reset leaves the anchors in place", "if (this.#anchor) this.#anchor.pairs.records = NOTHING;", ""],
    ["a loaded world keeps the last one's anchors", "[this.#forces, this.#anchor?.pairs])", "[this.#forces])"],
    [
      "anchors are not saved",
      "return [this.#forces.records, this.#anchor?.pairs.records ?? NOTHING];",
      "return [this.#forces.records, NOTHING];",
    ],
    ["a rejected step keeps its anchors", "if (this.#anchor) this.#anchor.pairs.records = this.#keptAnchors;", ""],
  ),
];

const contactLaw = [
  ...inFile(
    "src/solvers/rod/kernel/contact.as.ts",
    ["no friction limit", "sliding = size > limit &&", "sliding = false &&"],
    [
      "the cone is 5 % too wide",
      "constraint: Constraint): void {\n  const limit = contact.mu",
      "constraint: Constraint): void {\n  const limit = 1.05 * contact.mu",
    ],
    ["any forces are accepted", "return error / allowed;", "return 0;"],
    ["contacts stay on once they open", "active = lawful > 0;", "active = wasActive || lawful > 0;"],
    ["no stiffness against rocking", "if (contact.normalForce <= 0) continue;", "if (index >= 0) continue;"],
    ["friction is forgotten between steps", "contact.warmFriction1 += contact.tangent1.dot(cached.friction);", ""],
    ["cached friction is not limited to the cone", "? 0.0 : size > limit ? limit / size : 1.0;", "? 0.0 : 1.0;"],
    ["a stuck contact is not first solved as stuck", " && !contact.sticking;", ";"],
  ),
  ...inFile("src/solvers/rod/kernel/contact-rows.as.ts", [
    "friction has no arm",
    "axis.cross(contact.normal) * arm;",
    "axis.cross(contact.normal) * 0;",
  ]),
];

/** Each area's test files are tried in this order, the quickest first. */
export const AREAS = [
  {
    area: "anchor",
    tests: [
      "tests/contact/stick-anchor.test.ts",
      "tests/contact/friction-limit.test.ts",
      "tests/solvers/anchor-roll-back.test.ts",
      "tests/api/grip-creep.test.ts",
    ],
    breaks: anchor,
  },
  {
    area: "contact law",
    // Not the stored hashes, which any change fails.
    tests: [
      ...["contact", "rules"].map((name) => `tests/kernel/${name}.test.ts`),
      ...["rod-sliding", "rod-impact", "rod-knot", "friction-limit"].map((name) => `tests/contact/${name}.test.ts`),
    ],
    breaks: contactLaw,
  },
];
