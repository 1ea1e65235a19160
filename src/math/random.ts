import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

/** A seeded stream of random numbers. */
export interface Random {
  /** Uniform in [0, 1). */
  uniform(): number;
  /** Gaussian with mean 0 and standard deviation 1. */
  normal(): number;
}

/** The finaliser of MurmurHash3: neighbouring integers give unrelated results. */
function scramble(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}

/** A stream that depends on every integer in `keys`, for example a seed, a world and a draw. */
export function seededRandom(...keys: number[]): Random {
  const words = keys.flatMap((key) => [key | 0, Math.floor(key / 2 ** 32) | 0]);
  const generator = xoroshiro128plus(words.reduce((hash, word) => scramble(hash ^ word) + 0x9e3779b9, 1) | 0);
  // The generator's first outputs still resemble its seed.
  for (let i = 0; i < 12; i++) generator.next();
  const uniform = (): number => uniformFloat64(generator);
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform()) };
}
