/**
 * The static tip of a level cantilever of unit length under its own weight, with Γ = λ g L³ / EI, for rigid segments
 * of the given lengths joined by springs. Newton's method on the segments' angles below the level; the first is held.
 */
export function cantileverTip(lengths, gamma) {
  const count = lengths.length;
  const ends = (i) => (i === 0 || i === count - 1 ? lengths[i] : lengths[i] / 2);
  const spring = lengths.map((_, i) => (i < count - 1 ? 1 / (ends(i) + ends(i + 1)) : 0));
  let along = 0;
  const load = lengths.map((length) => gamma * length * (1 - (along += length) + length / 2));
  const angles = lengths.map(() => 0);
  for (let iteration = 0; iteration < 100; iteration++) {
    const [diagonal, right] = [[], []];
    for (let i = 1; i < count; i++) {
      const carried = i > 1 ? spring[i - 1] / diagonal[i - 1] : 0;
      const bend = spring[i - 1] * (angles[i] - angles[i - 1]) - spring[i] * ((angles[i + 1] ?? 0) - angles[i]);
      diagonal[i] = spring[i - 1] * (1 - carried) + spring[i] + load[i] * Math.sin(angles[i]);
      right[i] = load[i] * Math.cos(angles[i]) - bend + carried * (right[i - 1] ?? 0);
    }
    for (let i = count - 1, step = 0; i > 0; i--) {
      step = (right[i] + spring[i] * step) / diagonal[i];
      angles[i] = Math.min(angles[i] + step, Math.PI / 2);
    }
  }
  const sum = (part) => lengths.reduce((total, length, i) => total + length * part(angles[i]), 0);
  return { drop: sum(Math.sin), reach: sum(Math.cos) };
}
