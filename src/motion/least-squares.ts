/** Small dense linear least squares. */

/**
 * The x that minimises |A x - b|² + Σ damping[j] x[j]², from the normal equations by Cholesky's method. A has a row for
 * each equation. An infinite damping holds its unknown at 0.
 */
export function leastSquares(matrix: number[][], wanted: number[], damping: number[]): number[] {
  const size = damping.length;
  const lower = damping.map(() => new Array<number>(size).fill(0));
  const x = new Array<number>(size).fill(0);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let sum = i === j ? damping[i] : 0;
      for (const row of matrix) sum += row[i] * row[j];
      for (let k = 0; k < j; k++) sum -= lower[i][k] * lower[j][k];
      lower[i][j] = i === j ? Math.sqrt(sum) : sum / lower[j][j];
    }
    matrix.forEach((row, r) => (x[i] += row[i] * wanted[r]));
    for (let k = 0; k < i; k++) x[i] -= lower[i][k] * x[k];
    x[i] /= lower[i][i];
  }
  for (let i = size - 1; i >= 0; i--) {
    for (let k = i + 1; k < size; k++) x[i] -= lower[k][i] * x[k];
    x[i] /= lower[i][i];
  }
  return x;
}
