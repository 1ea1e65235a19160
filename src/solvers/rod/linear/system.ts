/**
 * One Newton system: records that describe it (see `layout.ts`) and a solve. Nothing outside this folder knows how
 * the matrix is stored or factored, or when the kernel iterates instead.
 */
import { KERNEL_BASE64 } from "../../../generated/kernel.ts";
import * as Layout from "./layout.ts";

const { LINK_ACTIVE, LINK_DIVISIBLE, LINK_FIRST_TERM, LINK_INFO_SIZE, LINK_SIZE, SEGMENT_SIZE, TERM_SIZE } = Layout;

interface Kernel {
  placeRods(nodes: number, segments: number, diagonal: number, bandStarts: number, vector: number): void;
  placeLinks(links: number, info: number, terms: number, blocks: number): void;
  placeBorder(matrix: number, stride: number): void;
  placeSkyline(first: number, origins: number, scratch: number, blocks: number, capacity: number): void;
  placeIteration(scratch: number, rows: number): void;
  solve(links: number, borderBlocks: number, limits: number): number;
}

/** The most that a system must hold. */
export interface Capacity {
  links: number;
  terms: number;
  /** Unknowns after the rods' own, which belong to rigid bodies. */
  border: number;
}

const PAGE_BYTES = 65536;
/** The kernel's own scratch lies below this address. */
const RESERVED_BYTES = 2048;
const BLOCK_DOUBLES = 16;
/** Room for a factor that contacts have filled in: 128 MB, of which only the pages in use are ever touched. */
const MOST_FILL_BLOCKS = 2 ** 20;

let compiled: WebAssembly.Module | undefined;

export class LinearSystem {
  readonly segments: Float64Array;
  /** Added to the diagonal: four numbers a node. */
  readonly diagonal: Float64Array;
  /** The right side, four numbers a node and then the border's. The solve replaces it by the solution. */
  readonly vector: Float64Array;
  readonly links: Float64Array;
  readonly linkInfo: Int32Array;
  readonly terms: Float64Array;
  readonly termBlocks: Int32Array;
  /** The border's own symmetric matrix, `borderStride` numbers a row. */
  readonly border: Float64Array;
  readonly borderStride: number;
  readonly nodes: number;
  /** One number: a residual whose energy is under this many joules counts as solved. */
  readonly negligible: Float64Array;
  /** How many of the border's blocks of four are in use. */
  borderBlocks = 0;
  linkCount = 0;
  termCount = 0;
  private readonly kernel: Kernel;

  /** `bandStarts` gives, for each node, the lowest node that its own rod's elasticity ties it to. */
  constructor(bandStarts: Int32Array, capacity: Capacity) {
    const nodes = (this.nodes = bandStarts.length);
    const stride = (this.borderStride = 4 * Math.ceil(capacity.border / 4));
    const rows = nodes + stride / 4;
    const blocks = Math.min((rows * (rows + 1)) / 2, 3 * rows + MOST_FILL_BLOCKS);

    let bytes = RESERVED_BYTES;
    const reserve = (count: number, width: number): [offset: number, count: number] => {
      const offset = bytes;
      bytes += 64 * Math.ceil((count * width) / 64);
      return [offset, count];
    };
    const segments = reserve(SEGMENT_SIZE * nodes, 8);
    const diagonal = reserve(4 * nodes, 8);
    const vector = reserve(4 * rows, 8);
    const starts = reserve(nodes, 4);
    const border = reserve(stride * stride, 8);
    const links = reserve(LINK_SIZE * capacity.links, 8);
    const info = reserve(LINK_INFO_SIZE * (capacity.links + 1), 4);
    const terms = reserve(TERM_SIZE * capacity.terms, 8);
    const termBlocks = reserve(capacity.terms, 4);
    const [negligible, iteration] = [reserve(1, 8), reserve(16 * rows, 8)];
    const [first, origins] = [reserve(rows, 4), reserve(rows, 4)];
    const [scratch, factor] = [reserve(BLOCK_DOUBLES * rows, 8), reserve(BLOCK_DOUBLES * blocks, 8)];

    // The memory never grows, so the views stay valid.
    const pages = Math.ceil(bytes / PAGE_BYTES);
    const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
    compiled ??= new WebAssembly.Module(Uint8Array.from(atob(KERNEL_BASE64), (letter) => letter.charCodeAt(0)));
    this.kernel = new WebAssembly.Instance(compiled, { env: { memory } }).exports as unknown as Kernel;
    this.kernel.placeRods(nodes, segments[0], diagonal[0], starts[0], vector[0]);
    this.kernel.placeLinks(links[0], info[0], terms[0], termBlocks[0]);
    this.kernel.placeIteration(iteration[0], rows);
    this.kernel.placeBorder(border[0], stride);
    this.kernel.placeSkyline(first[0], origins[0], scratch[0], factor[0], blocks);

    this.segments = new Float64Array(memory.buffer, ...segments);
    this.negligible = new Float64Array(memory.buffer, ...negligible);
    this.diagonal = new Float64Array(memory.buffer, ...diagonal);
    this.vector = new Float64Array(memory.buffer, ...vector);
    this.border = new Float64Array(memory.buffer, ...border);
    this.links = new Float64Array(memory.buffer, ...links);
    this.linkInfo = new Int32Array(memory.buffer, ...info);
    this.terms = new Float64Array(memory.buffer, ...terms);
    this.termBlocks = new Int32Array(memory.buffer, ...termBlocks);
    new Int32Array(memory.buffer, ...starts).set(bandStarts);
  }

  clearLinks(): void {
    this.linkCount = 0;
    this.termCount = 0;
  }

  /** Starts an idle link and gives its index. The terms added next are its own. */
  addLink(divisible = false): number {
    const info = LINK_INFO_SIZE * this.linkCount;
    this.linkInfo[info + LINK_FIRST_TERM] = this.termCount;
    this.linkInfo[info + LINK_ACTIVE] = 0;
    this.linkInfo[info + LINK_DIVISIBLE] = divisible ? 1 : 0;
    return this.linkCount++;
  }

  /** Adds a term for `block` to the newest link, and gives the offset in `terms` that the caller must fill. */
  addTerm(block: number): number {
    this.termBlocks[this.termCount] = block;
    return TERM_SIZE * this.termCount++;
  }

  /** As {@link addTerm}, with the term zeroed. */
  addEmptyTerm(block: number): number {
    const term = this.addTerm(block);
    for (let k = 0; k < TERM_SIZE; k++) this.terms[term + k] = 0;
    return term;
  }

  setActive(link: number, active: boolean): void {
    this.linkInfo[LINK_INFO_SIZE * link + LINK_ACTIVE] = active ? 1 : 0;
  }

  isActive(link: number): boolean {
    return this.linkInfo[LINK_INFO_SIZE * link + LINK_ACTIVE] !== 0;
  }

  /** Gives `SOLVED`, `ROUGH`, `NOT_POSITIVE` or `TOO_DENSE`. */
  solve(): number {
    this.linkInfo[LINK_INFO_SIZE * this.linkCount + LINK_FIRST_TERM] = this.termCount;
    return this.kernel.solve(this.linkCount, this.borderBlocks, this.negligible.byteOffset);
  }
}
