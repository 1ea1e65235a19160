import { createHash } from "node:crypto";

/** Draws that depend only on the seed and the scene's index, so that any scene can be run alone. */
export function randomFor(seed, index) {
  let drawn = 0;
  const unit = () => createHash("sha256").update(`${seed}/${index}/${drawn++}`).digest().readUInt32BE() / 2 ** 32;
  // People type short numbers.
  const typed = (value) => Number(value.toPrecision(3));
  return {
    between: (lo, hi) => typed(lo + (hi - lo) * unit()),
    /** Every decade is as likely as any other. */
    scale: (lo, hi) => typed(lo * (hi / lo) ** unit()),
    pick: (...choices) => choices[Math.floor(unit() * choices.length)],
    chance: (share) => unit() < share,
  };
}
