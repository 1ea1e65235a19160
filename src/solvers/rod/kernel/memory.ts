/** Starts the kernel for one engine, and lays out the arrays that it shares with the rest of the solver. */
import { KERNEL_BASE64 } from "../../../generated/kernel.ts";
import { LINK_INFO_SIZE, LINK_SIZE, SEGMENT_SIZE, TERM_SIZE } from "../linear/layout.ts";
import * as Ball from "./ball.ts";
import * as Figure from "./figure.ts";
import * as Property from "./property.ts";

/** The functions of the `.as.ts` files. A flag is 0 or 1, and a place is an address. */
export interface KernelCalls {
  predict(first: number, last: number, stiff: number, touching: number): void;
  placeSegments(first: number, last: number): void;
  evaluateJoints(first: number, last: number, closed: number, oriented: number): number;
  addSegmentForces(first: number, last: number, softens: number): void;
  measureCorrection(first: number, last: number, stiff: number): void;
  applyCorrection(nodes: number): void;
  commitNodes(nodes: number): void;
  hasStrayed(nodes: number): number;
  searchPairs(rods: number): void;
  placeBalls(rod: number, first: number, last: number): void;
  placeRods(nodes: number, bandStarts: number): void;
  placeLinks(links: number, info: number, terms: number, blocks: number): void;
  placeBorder(matrix: number, stride: number): void;
  placeSkyline(first: number, origins: number, scratch: number, blocks: number, capacity: number): void;
  placeIteration(scratch: number, rows: number): void;
  solve(links: number, borderBlocks: number, limits: number): number;
}

/** The most that the memory must hold. `border` counts the unknowns of rigid bodies, and `state` a world's numbers. */
export type Capacity = Record<"rods" | "nodes" | "links" | "terms" | "border" | "state", number>;

const PAGE_BYTES = 65536;
/** The kernel's own scratch and tables lie below this address. */
const RESERVED_BYTES = 4096;
export const BLOCK_DOUBLES = 16;
/** A capsule's two boxes. */
const BOX_DOUBLES = 12;
/** Room for a factor that contacts have filled in: 128 MB, of which only the pages in use are ever touched. */
const MOST_FILL_BLOCKS = 2 ** 20;

/** The length of each array. `Workspace`, `LinearSystem` and `ContactSet` say what theirs hold. */
// prettier-ignore
function lengthsOf({ rods, nodes, links, terms, border, state }: Capacity) {
  const borderBlocks = Math.ceil(border / 4), rows = nodes + borderBlocks, vectors = 4 * nodes;
  const blocks = Math.min((rows * (rows + 1)) / 2, 3 * rows + MOST_FILL_BLOCKS);
  const integers = {
    rodStart: rods + 1, firstPartner: nodes, lastPartner: nodes,
    bandStarts: nodes, firstColumns: rows, rowOrigins: rows, linkInfo: LINK_INFO_SIZE * (links + 1), termBlocks: terms,
  };
  const doubles = {
    figures: Figure.SIZE, properties: Property.SIZE * nodes, restLength: nodes, radius: nodes, state,
    move: vectors, coast: vectors, points: vectors, frames: vectors, twist: nodes, tension: nodes, stretchTension: nodes,
    searchedMove: vectors, boxes: BOX_DOUBLES * nodes, balls: Ball.SIZE * nodes, extents: Ball.EXTENT_SIZE * rods,
    segments: SEGMENT_SIZE * nodes, diagonal: vectors, vector: 4 * rows, border: BLOCK_DOUBLES * borderBlocks ** 2,
    links: LINK_SIZE * links, terms: TERM_SIZE * terms, negligible: 1, iteration: 16 * rows,
    scaledRow: BLOCK_DOUBLES * rows, factor: BLOCK_DOUBLES * blocks,
  };
  return { integers, doubles };
}

type Lengths = ReturnType<typeof lengthsOf>;
export type KernelArrays = Record<keyof Lengths["doubles"], Float64Array> &
  Record<keyof Lengths["integers"], Int32Array>;

let compiled: WebAssembly.Module | undefined;

export class Kernel {
  readonly calls: KernelCalls;
  readonly arrays: KernelArrays;
  private readonly exports: WebAssembly.Exports;

  /** `examine` is called by `searchPairs`. */
  constructor(capacity: Capacity, examine: (capsule: number, partner: number) => void) {
    const { integers, doubles } = lengthsOf(capacity);
    let bytes = RESERVED_BYTES;
    const reserve = (lengths: Record<string, number>, Type: typeof Int32Array | typeof Float64Array) =>
      Object.entries(lengths).map(([name, length]) => {
        const offset = bytes;
        bytes += 64 * Math.ceil((length * Type.BYTES_PER_ELEMENT) / 64);
        return { name, length, offset, Type };
      });
    const places = [...reserve(integers, Int32Array), ...reserve(doubles, Float64Array)];

    // The memory never grows, so the views stay valid.
    const pages = Math.ceil(bytes / PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    compiled ??= new WebAssembly.Module(Uint8Array.from(atob(KERNEL_BASE64), (letter) => letter.charCodeAt(0)));
    this.exports = new WebAssembly.Instance(compiled, { env: { memory, examine } }).exports;
    this.calls = { ...this.exports } as unknown as KernelCalls;
    const views = places.map(({ name, length, offset, Type }) => [name, new Type(memory.buffer, offset, length)]);
    this.arrays = Object.fromEntries(views) as KernelArrays;
    this.show(this.arrays);
  }

  /** Tells the kernel where those of `views` are that `arrays.as.ts` names. */
  show(views: Record<string, ArrayBufferView>): void {
    for (const [name, { byteOffset }] of Object.entries(views)) {
      const address = this.exports[name];
      if (address instanceof WebAssembly.Global) address.value = byteOffset;
    }
  }
}
