/** Turns a canvas's pictures into a GIF or an MP4, in a browser. */
import { GIFEncoder, nearestColorIndex, quantize } from "gifenc";
import { BufferTarget, CanvasSource, getFirstEncodableVideoCodec, Mp4OutputFormat, Output } from "mediabunny";

/** Draws the picture with this index on the canvas. */
export type Paint = (index: number) => Promise<void>;
export type Encoder = (pen: CanvasRenderingContext2D, count: number, fps: number, paint: Paint) => Promise<BlobPart>;

/** The pictures from which the palette is chosen. */
const PALETTE_SAMPLES = 6;
/** The palette's last index stands for a pixel that stays as it was. */
const UNCHANGED = 255;
const KEEP_PREVIOUS = 1;
/** A pixel is left as it is while no channel is further off than this, which halves the file. */
const TOLERANCE = 3;
const BITS_PER_PIXEL = 0.15;

/** One palette serves all pictures, and each holds only the pixels that changed. */
export const encodeGif: Encoder = async (pen, count, fps, paint) => {
  const { width, height } = pen.canvas;
  const pixels = async (index: number): Promise<Uint8ClampedArray> => {
    await paint(index);
    return pen.getImageData(0, 0, width, height).data;
  };
  const samples = new Uint8ClampedArray(4 * width * height * PALETTE_SAMPLES);
  for (let i = 0; i < PALETTE_SAMPLES; i++) {
    samples.set(await pixels(Math.round((i * (count - 1)) / (PALETTE_SAMPLES - 1))), 4 * width * height * i);
  }
  const colors = quantize(samples, UNCHANGED);
  const palette = Array.from({ length: UNCHANGED + 1 }, (_, i) => colors[i] ?? [0, 0, 0]);
  const nearest = new Map<number, number>();
  const shown = new Int16Array(width * height).fill(-1);
  const gif = GIFEncoder();
  for (let index = 0; index < count; index++) {
    const rgba = await pixels(index);
    const indices = new Uint8Array(width * height).map((_, pixel) => {
      const [red, green, blue] = [rgba[4 * pixel], rgba[4 * pixel + 1], rgba[4 * pixel + 2]];
      const old = colors[shown[pixel]];
      const change = old && Math.max(Math.abs(red - old[0]), Math.abs(green - old[1]), Math.abs(blue - old[2]));
      if (change <= TOLERANCE) return UNCHANGED;
      const key = (red << 16) | (green << 8) | blue;
      const best = nearest.get(key) ?? nearestColorIndex(colors, [red, green, blue]);
      nearest.set(key, best);
      return best === shown[pixel] ? UNCHANGED : (shown[pixel] = best);
    });
    // A GIF counts in hundredths of a second, so the delays take turns to keep the pace.
    const delay = 10 * (Math.round((100 * (index + 1)) / fps) - Math.round((100 * index) / fps));
    const options = { delay, transparent: index > 0, transparentIndex: UNCHANGED, dispose: KEEP_PREVIOUS };
    gif.writeFrame(indices, width, height, index === 0 ? { ...options, palette } : options);
  }
  gif.finish();
  return gif.bytes();
};

/** H.264 where the browser has it, which every player takes, and otherwise VP9 or AV1. */
export const encodeMp4: Encoder = async ({ canvas }, count, fps, paint) => {
  const { width, height } = canvas;
  const bitrate = Math.round(Math.max(1e6, BITS_PER_PIXEL * width * height * fps));
  const codec = await getFirstEncodableVideoCodec(["avc", "vp9", "av1"], { width, height, bitrate });
  if (!codec) throw new Error(`it has no video encoder for ${width} by ${height} pixels`);
  const output = new Output({ format: new Mp4OutputFormat({ fastStart: "in-memory" }), target: new BufferTarget() });
  const source = new CanvasSource(canvas, { codec, bitrate });
  output.addVideoTrack(source, { frameRate: fps });
  await output.start();
  for (let index = 0; index < count; index++) {
    await paint(index);
    await source.add(index / fps, 1 / fps);
  }
  await output.finalize();
  return output.target.buffer ?? "";
};
