/**
 * The writhe of the polyline of `count` points that starts at `values[offset]`, 3 numbers a point. It allocates
 * nothing. Neighbouring points must differ, so a `closed` curve does not repeat its first point.
 *
 * Gauss's integral over two straight segments, p + s u and q + t v, is the solid angle of the parallelogram that
 * their difference sweeps. With corners a = p - q, b = a + u, c = b - v, d = a - v, each of its two triangles gives
 *
 * ```text
 *   tan(angle / 2) = T / D      T = a . (u x v),  D(a, b, c) = |a||b||c| + a.b |c| + b.c |a| + c.a |b|
 * ```
 *
 * (Van Oosterom and Strackee). The half angles add as the arguments of D + iT, so one arctangent serves both.
 */
export function flatWrithe(values: ArrayLike<number>, offset: number, count: number, closed = false): number {
  const segments = closed ? count : count - 1;
  let halfAngles = 0;
  for (let i = 0; i < segments - 2; i++) {
    const p = offset + 3 * i;
    const ux = values[p + 3] - values[p];
    const uy = values[p + 4] - values[p + 1];
    const uz = values[p + 5] - values[p + 2];
    let ax = values[p] - values[p + 6];
    let ay = values[p + 1] - values[p + 7];
    let az = values[p + 2] - values[p + 8];
    let a = Math.sqrt(ax * ax + ay * ay + az * az);
    let b = Math.sqrt((ax + ux) * (ax + ux) + (ay + uy) * (ay + uy) + (az + uz) * (az + uz));
    const end = closed && i === 0 ? segments - 1 : segments;
    for (let j = i + 2; j < end; j++) {
      const next = j + 1 === count ? offset : offset + 3 * (j + 1);
      const dx = values[p] - values[next];
      const dy = values[p + 1] - values[next + 1];
      const dz = values[p + 2] - values[next + 2];
      const cx = dx + ux;
      const cy = dy + uy;
      const cz = dz + uz;
      const c = Math.sqrt(cx * cx + cy * cy + cz * cz);
      const d = Math.sqrt(dx * dx + dy * dy + dz * dz);
      const triple = ax * (dy * uz - dz * uy) + ay * (dz * ux - dx * uz) + az * (dx * uy - dy * ux);
      if (triple !== 0) {
        const ac = ax * cx + ay * cy + az * cz;
        const ab = a * a + ax * ux + ay * uy + az * uz;
        const bc = ac + ux * cx + uy * cy + uz * cz;
        const first = a * b * c + ab * c + bc * a + ac * b;
        const second = a * c * d + ac * d + (cx * dx + cy * dy + cz * dz) * a + (ax * dx + ay * dy + az * dz) * c;
        halfAngles += Math.atan2(triple * (first + second), first * second - triple * triple);
      }
      ax = dx;
      ay = dy;
      az = dz;
      a = d;
      b = c;
    }
  }
  return halfAngles / Math.PI;
}
