/** Small dense linear least squares. */

/**
 * The x that minimises |A x - b|² + Σ (stiffness[j] x[j]² - 2 pull[j] x[j]), from the normal equations by Cholesky's
 * method. A is given by its columns, one for each unknown. An infinite stiffness holds its unknown at 0.
 */
export function leastSquares(columns: number[][], wanted: number[], stiffness?: number[], pull?: number[]): number[] {
  const size = columns.length;
  const lower = new Array<number>(size * size);
  const x = new Array<number>(size);
  for (let i = 0; i < size; i++) {
    for (let j = 0; j <= i; j++) {
      let sum = innerProduct(columns[i], columns[j]) + (i === j && stiffness ? stiffness[i] : 0);
      for (let k = 0; k < j; k++) sum -= lower[i * size + k] * lower[j * size + k];
      lower[i * size + j] = i === j ? Math.sqrt(sum) : sum / lower[j * size + j];
    }
    let sum = innerProduct(columns[i], wanted) + (pull ? pull[i] : 0);
    for (let k = 0; k < i; k++) sum -= lower[i * size + k] * x[k];
    x[i] = sum / lower[i * size + i];
  }
  for (let i = size - 1; i >= 0; i--) {
    for (let k = i + 1; k < size; k++) x[i] -= lower[k * size + i] * x[k];
    x[i] /= lower[i * size + i];
  }
  return x;
}

export function innerProduct(a: number[], b: number[]): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}
