/**
 * One Newton system: records that describe it (see `layout.ts`) and a solve. Nothing outside this folder knows how
 * the matrix is stored or factored, or when the kernel iterates instead.
 */
import { BLOCK_DOUBLES, type Kernel, type KernelCalls } from "../kernel/memory.ts";
import * as Layout from "./layout.ts";

const { LINK_ACTIVE, LINK_DIVISIBLE, LINK_FIRST_TERM, LINK_INFO_SIZE, TERM_SIZE } = Layout;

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
  private readonly kernel: KernelCalls;

  /** `bandStarts` gives, for each node, the lowest node that its own rod's elasticity ties it to. */
  constructor({ arrays, calls }: Kernel, bandStarts: Int32Array) {
    this.nodes = bandStarts.length;
    this.borderStride = arrays.vector.length - 4 * this.nodes;
    this.kernel = calls;
    this.segments = arrays.segments;
    this.negligible = arrays.negligible;
    this.diagonal = arrays.diagonal;
    this.vector = arrays.vector;
    this.border = arrays.border;
    this.links = arrays.links;
    this.linkInfo = arrays.linkInfo;
    this.terms = arrays.terms;
    this.termBlocks = arrays.termBlocks;
    arrays.bandStarts.set(bandStarts);

    const at = (name: keyof typeof arrays): number => arrays[name].byteOffset;
    const blocks = arrays.factor.length / BLOCK_DOUBLES;
    calls.placeRods(this.nodes, at("bandStarts"));
    calls.placeLinks(at("links"), at("linkInfo"), at("terms"), at("termBlocks"));
    calls.placeIteration(at("iteration"), arrays.firstColumns.length);
    calls.placeBorder(at("border"), this.borderStride);
    calls.placeSkyline(at("firstColumns"), at("rowOrigins"), at("scaledRow"), at("factor"), blocks);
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
