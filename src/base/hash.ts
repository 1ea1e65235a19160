/** A 64-bit digest of plain data that tells accidental differences apart. It is no defence against forgery. */
export function digest(data: unknown): string {
  const number = new Float64Array(1);
  let low = 0x811c9dc5;
  let high = 0x9e3779b9;
  const mix = (word: number): void => {
    low = Math.imul(low ^ word, 0x85ebca6b);
    low ^= low >>> 15;
    high = Math.imul(high + low, 0xc2b2ae35);
    high ^= high >>> 13;
  };
  const visit = (value: unknown): void => {
    if (typeof value === "number") {
      number[0] = value;
      visit(number);
    } else if (ArrayBuffer.isView(value)) {
      const { buffer, byteOffset, byteLength } = value;
      const words = value instanceof Float64Array ? new Int32Array(buffer, byteOffset, byteLength / 4) : undefined;
      const parts = words ?? new Uint8Array(buffer, byteOffset, byteLength);
      for (let i = 0; i < parts.length; i++) mix(parts[i]);
      mix(byteLength);
    } else if (typeof value === "object" && value !== null) {
      const entries = value instanceof Map ? [...value] : Object.entries(value);
      for (const [key, member] of entries) {
        visit(key);
        visit(member);
      }
      mix(entries.length);
    } else {
      const text = String(value);
      for (let i = 0; i < text.length; i++) mix(text.charCodeAt(i));
      mix(text.length);
    }
  };
  visit(data);
  return [high, low].map((word) => (word >>> 0).toString(16).padStart(8, "0")).join("");
}
