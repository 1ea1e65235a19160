import { expect, test } from "vitest";
import { elastica, shippedLaws } from "../support/index.ts";

shippedLaws(["R1", "R2", "R3", "R7", "R8", "U2"]);

test("the reference elastica gives the tabulated deflections", () => {
  // Tip drop over reach, by Γ = λ g L³ / EI.
  for (const [gamma, ratio] of Object.entries({ 0.1: 0.0125, 1: 0.12456, 3: 0.36462, 10: 1.0668 })) {
    const { drop, reach } = elastica({ gamma: Number(gamma) });
    expect(drop / reach).toBeCloseTo(ratio, 4);
  }
  // Tip drop over length, by P L² / EI.
  for (const [load, drop] of Object.entries({ 1: 0.301721, 2: 0.493457, 10: 0.810609 })) {
    expect(elastica({ load: Number(load) }).drop).toBeCloseTo(drop, 5);
  }
});
