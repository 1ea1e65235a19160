/** NumPy's .npy format, for the two types that recordings use: 64-bit floats, and one string of bytes. */

/** Numbers in one row-major array. */
interface Shaped {
  data: Float64Array;
  shape: number[];
}

const MAGIC = [0x93, ...new TextEncoder().encode("NUMPY")];
/** The magic string, the version, and the header's length. */
const PREAMBLE = 10;
const ALIGNMENT = 64;

function encode(type: string, shape: number[], body: Uint8Array): Uint8Array {
  const lengths = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const fields = `{'descr': '${type}', 'fortran_order': False, 'shape': (${lengths}), }`;
  const start = Math.ceil((PREAMBLE + fields.length + 1) / ALIGNMENT) * ALIGNMENT;
  const header = `${fields.padEnd(start - PREAMBLE - 1)}\n`;
  const bytes = new Uint8Array(start + body.length);
  bytes.set([...MAGIC, 1, 0, header.length & 0xff, header.length >> 8]);
  bytes.set(new TextEncoder().encode(header), PREAMBLE);
  bytes.set(body, start);
  return bytes;
}

function decode(bytes: Uint8Array): { type: string; shape: number[]; body: Uint8Array } {
  if (!MAGIC.every((byte, i) => bytes[i] === byte) || bytes[MAGIC.length] !== 1) throw new Error("is no .npy array");
  const start = PREAMBLE + bytes[PREAMBLE - 2] + 256 * bytes[PREAMBLE - 1];
  const header = new TextDecoder().decode(bytes.subarray(PREAMBLE, start));
  if (/'fortran_order':\s*True/.test(header)) throw new Error("is in Fortran order");
  const shape = /'shape':\s*\(([^)]*)\)/.exec(header)?.[1].match(/\d+/g) ?? [];
  return { type: /'descr':\s*'([^']*)'/.exec(header)?.[1] ?? "", shape: shape.map(Number), body: bytes.slice(start) };
}

export function encodeNumbers({ data, shape }: Shaped): Uint8Array {
  return encode("<f8", shape, new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
}

export function encodeString(text: string): Uint8Array {
  const body = new TextEncoder().encode(text);
  return encode(`|S${body.length}`, [], body);
}

/** The message of an error follows the array's name. */
export function decodeNumbers(bytes: Uint8Array): Shaped {
  const { type, shape, body } = decode(bytes);
  if (type !== "<f8") throw new Error(`holds ${type} instead of float64`);
  if (body.length !== shape.reduce((a, b) => a * b, Float64Array.BYTES_PER_ELEMENT)) throw new Error("is cut short");
  return { data: new Float64Array(body.buffer), shape };
}

export function decodeString(bytes: Uint8Array): string {
  const { type, body } = decode(bytes);
  if (!type.startsWith("|S")) throw new Error(`holds ${type} instead of bytes`);
  return new TextDecoder().decode(body);
}
