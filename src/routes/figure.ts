/** A number as a reason gives it: to three significant digits. */
export function figure(value: number): string {
  return String(Number(value.toPrecision(3)));
}
