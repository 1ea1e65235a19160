/** A PNG as opaque pixels. */
import { convertIndexedToRgb, decode, encode, hasPngSignature, type DecodedPng } from "fast-png";
import { SceneError } from "../../base/errors.ts";

export type Rgb = [red: number, green: number, blue: number];

export interface Picture {
  width: number;
  height: number;
  /** Red, green and blue from 0 to 255, row by row from the top. */
  data: Uint8ClampedArray;
}

const MAX_PIXELS = 4e7;
/** Where the header chunk holds the width and the height. */
const SIZE_AT = [16, 20];

function decodeChecked(bytes: Uint8Array, source: string): DecodedPng {
  const refuse = (problem: string, fix: string, cause?: unknown): never => {
    throw new SceneError(`${source} ${problem}.`, { fix, cause });
  };
  if (!(bytes instanceof Uint8Array) || !hasPngSignature(bytes)) refuse("is not a PNG", "save the figure as a PNG.");
  let png: DecodedPng | undefined;
  try {
    const [width, height] = SIZE_AT.map((at) => new DataView(bytes.buffer, bytes.byteOffset).getUint32(at));
    if (width * height <= MAX_PIXELS) png = decode(bytes, { checkCrc: true });
  } catch (cause) {
    refuse("is a damaged PNG", "save or copy it again.", cause);
  }
  if (!png) return refuse(`has more than ${MAX_PIXELS / 1e6} million pixels`, "scale it down.");
  return png.palette || png.channels >= 3 ? png : refuse("is grey", "use a figure whose curves differ in colour.");
}

/** Whatever is transparent is laid on white. */
export function readPicture(bytes: Uint8Array, source: string): Picture {
  const png = decodeChecked(bytes, source);
  const { width, height, palette } = png;
  const values = palette ? convertIndexedToRgb(png) : png.data;
  const [channels, full] = palette ? [palette[0].length, 255] : [png.channels, 2 ** png.depth - 1];
  const data = new Uint8ClampedArray(3 * width * height);
  for (let i = 0; i < width * height; i++) {
    const opacity = channels === 4 ? values[4 * i + 3] / full : 1;
    for (let k = 0; k < 3; k++) data[3 * i + k] = 255 * (1 - opacity * (1 - values[channels * i + k] / full));
  }
  return { width, height, data };
}

export const writePicture = (picture: Picture): Uint8Array => encode({ ...picture, channels: 3 });

export function pixel({ width, data }: Picture, x: number, y: number): Rgb {
  const at = 3 * (y * width + x);
  return [data[at], data[at + 1], data[at + 2]];
}

/** Paints the pixel nearest to (x, y), if the picture has one there. */
export function paint({ width, height, data }: Picture, x: number, y: number, colour: Rgb): void {
  const [column, row] = [Math.round(x), Math.round(y)];
  if (column >= 0 && column < width && row >= 0 && row < height) data.set(colour, 3 * (row * width + column));
}

/** How colourful a pixel is, from 0 to 1. Blending a colour with any grey scales it by the colour's fraction. */
export const chroma = (rgb: Rgb): number => (Math.max(rgb[0], rgb[1], rgb[2]) - Math.min(rgb[0], rgb[1], rgb[2])) / 255;

/** In degrees. Blending with a grey leaves it the same. */
export function hue([red, green, blue]: Rgb): number {
  return (Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI;
}
