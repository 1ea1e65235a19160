/** Colouring rods by what they carry. */
import { Color } from "three";
import type { RodGeometry } from "../index.ts";
import type { Recording } from "../io/recording.ts";
import type { ColorMode } from "./types.ts";

const SEQUENTIAL = ["#3d5bd9", "#21b6c9", "#8ddc5a", "#ffd83d", "#ff5630"];
const DIVERGING = ["#2f7bff", "#8fc0ff", "#eeeeee", "#ffab7a", "#ff4524"];
/** `least` keeps rounding noise from filling the scale. */
const QUANTITIES = {
  tension: { label: "Tension", unit: "N", least: 1e-3 },
  twist: { label: "Twist", unit: "rad/m", least: 1e-2 },
  plastic_strain: { label: "Plastic strain", unit: "", least: 1e-5 },
};

/** One scale for all rods and frames. It goes by the square root, as a whip's peak dwarfs the rest. */
export class ColorScale {
  readonly #recording: Recording;
  readonly #mode: Exclude<ColorMode, "rod">;
  readonly #stops: string[];
  readonly #colors: Color[];
  #most: number;
  #seenUntil = -Infinity;

  constructor(recording: Recording, mode: Exclude<ColorMode, "rod">) {
    this.#recording = recording;
    this.#mode = mode;
    this.#stops = mode === "twist" ? DIVERGING : SEQUENTIAL;
    this.#colors = this.#stops.map((stop) => new Color(stop));
    this.#most = QUANTITIES[mode].least;
  }

  /** The legend: a title, a CSS gradient, and the values at its start, middle and end. */
  get legend(): { title: string; gradient: string; marks: string[] } {
    const { label, unit } = QUANTITIES[this.#mode];
    const fractions = this.#mode === "twist" ? [-1, 0, 1] : [0, 1 / 4, 1];
    return {
      title: unit ? `${label} (${unit})` : label,
      gradient: `linear-gradient(to right, ${this.#stops.join()})`,
      marks: fractions.map((fraction) => String(Number((fraction * this.#most).toPrecision(2)))),
    };
  }

  /** Widens the scale to the frames that are new. */
  update(): void {
    const { frames, geometry } = this.#recording;
    for (let i = frames.length - 1; i >= 0 && frames[i].time > this.#seenUntil; i--) {
      for (const rod of geometry.rods) {
        for (const value of frames[i].state[this.keyOf(rod) ?? ""] ?? []) {
          if (Number.isFinite(value)) this.#most = Math.max(this.#most, Math.abs(this.#inUnit(value, rod)));
        }
      }
    }
    this.#seenUntil = frames[frames.length - 1].time;
  }

  /** The state key that colours a rod, if it has one. */
  keyOf({ name }: RodGeometry): string | undefined {
    const key = `${name}.${this.#mode}`;
    return key in this.#recording.shapes ? key : undefined;
  }

  colorOf(value: number, rod: RodGeometry, out: Color): Color {
    const root = Math.sign(value) * Math.sqrt(Math.min(1, Math.abs(this.#inUnit(value, rod)) / this.#most)) || 0;
    const place = (this.#mode === "twist" ? (root + 1) / 2 : Math.max(0, root)) * (this.#colors.length - 1);
    const low = Math.min(Math.floor(place), this.#colors.length - 2);
    return out.lerpColors(this.#colors[low], this.#colors[low + 1], place - low);
  }

  #inUnit(value: number, { length, radius, closed }: RodGeometry): number {
    return this.#mode === "twist" ? (value * (radius.length - Number(!closed))) / length : value;
  }
}
