// Curves whose knot type is known by construction.

export const sample = (count, at) => Array.from({ length: count }, (_, i) => at((2 * Math.PI * i) / count));

export const torusKnot = (p, q, count = 240) =>
  sample(count, (t) => {
    const radius = 2 + Math.cos(q * t);
    return [radius * Math.cos(p * t), radius * Math.sin(p * t), -Math.sin(q * t)];
  });

/** The closure of a braid about the z axis. Letter k swaps strands |k| and |k| + 1; its sign says which is on top. */
export function closedBraid(word, perLetter = 8) {
  const points = [];
  let strand = 1;
  do {
    word.forEach((letter, k) => {
      const move = strand === Math.abs(letter) ? 1 : strand === Math.abs(letter) + 1 ? -1 : 0;
      for (let i = 0; i < perLetter; i++) {
        const share = (i + 0.5) / perLetter;
        const angle = (2 * Math.PI * (k + share)) / word.length;
        const radius = 4 + strand + move * share;
        const height = 0.5 * move * Math.sign(letter) * Math.sin(Math.PI * share);
        points.push([radius * Math.cos(angle), radius * Math.sin(angle), height]);
      }
      strand += move;
    });
  } while (strand !== 1);
  return points;
}

/** Cuts a ring at its point furthest from the z axis and leads both ends away. */
export function cutOpen(ring, tail = 3) {
  const radii = ring.map(([x, y]) => Math.hypot(x, y));
  const cut = radii.indexOf(Math.max(...radii));
  const open = [...ring.slice(cut + 1), ...ring.slice(0, cut)];
  const outward = ([x, y, z]) => [x * tail, y * tail, z];
  return [outward(open[0]), ...open, outward(open.at(-1))];
}

/** An overhand knot on a line along x, with `before` and `after` straight pieces of length 1. */
export function overhand(before, after, x0 = 0) {
  const knot = Array.from({ length: 41 }, (_, i) => {
    const t = -2.1 + (4.2 * i) / 40;
    return [x0 + (t ** 5 - 10 * t) / 6, (t ** 4 - 4 * t * t) / 2, (t ** 3 - 3 * t) / 2];
  });
  const tail = (count, [x, y, z], sign) => Array.from({ length: count }, (_, i) => [x + sign * (i + 1), y, z]);
  return [...tail(before, knot[0], -1).reverse(), ...knot, ...tail(after, knot.at(-1), 1)];
}
