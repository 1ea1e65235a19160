// Where each law's expected value comes from.

/** The page's sections, by the letter that their laws' numbers start with. */
export const GROUPS = {
  R: "Rods",
  F: "Friction",
  G: "Grips",
  C: "Rods and bodies together",
  U: "Cases that trouble simulators",
};

const GRIP_REPORT = "alloy's report on grip creep";
const SOURCES = {
  R1: "The heavy elastica",
  R2: "The elastica",
  R3: "Saint-Venant torsion",
  R4: "Statics and Hooke's law",
  R5: "The catenary",
  R6: "Bernoulli's hanging chain; the Euler-Bernoulli beam",
  R7: "Pure bending",
  R8: "Bathe and Bolourchi's benchmark, converged",
  R9: "Michell's instability",
  R10: "J2 plasticity over a round section",
  R11: "Audoly, Clauvelin and Neukirch",
  R12: "The ideal tight open trefoil",
  R13: "Conservation laws",
  R14: "Conservation of energy",
  R15: "Euler's column",
  R16: "Statics",
  R17: "Link = twist + writhe",
  R18: "An inelastic impact",
  F1: GRIP_REPORT,
  F2: "Coulomb's law",
  F3: "Coulomb's law",
  F4: "The capstan equation",
  F5: "Rolling without slip",
  F6: "Coulomb's law",
  G2: GRIP_REPORT,
  G3: GRIP_REPORT,
  G4: GRIP_REPORT,
  G5: GRIP_REPORT,
  G7: "Saint-Venant torsion",
  G9: "Coulomb's law",
  C1: "Statics; the linear theory of a heavy string with a bob",
  C2: "Statics",
  C3: "Conservation of momentum",
  J1: "Statics",
  J2: "Euler–Bernoulli bending and Saint-Venant torsion",
  J3: "Archimedes' principle",
  J4: "Quadratic drag",
  J5: "Conservation of momentum",
  J6: "Statics",
  M1: "Coulomb friction",
  M2: "The capstan equation",
  M4: "The energy of bending",
  U2: "The heavy elastica",
};

export const sourceOf = (id) => SOURCES[id.replace(/[a-z]$/, "")] ?? "A requirement of this project";
