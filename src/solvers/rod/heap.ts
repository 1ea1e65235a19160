/** TypeScript's views of the kernel's memory. The build makes a subclass of {@link Struct} for each of the kernel's structs. */

export class Heap {
  readonly bytes: Uint8Array;
  readonly ints: Int32Array;
  readonly doubles: Float64Array;

  constructor(buffer: ArrayBuffer) {
    this.bytes = new Uint8Array(buffer);
    this.ints = new Int32Array(buffer);
    this.doubles = new Float64Array(buffer);
  }
}

/** Its fields are only declared: V8 is slow to define a field on instances of so many subclasses. */
export class Struct {
  declare readonly heap: Heap;
  /** In bytes. */
  declare readonly address: number;

  constructor(heap: Heap, address: number) {
    this.heap = heap;
    this.address = address;
  }

  /** Its first `count` doubles, in place: a vector's three, or a pose's seven. */
  doubles(count: number): Float64Array {
    return new Float64Array(this.heap.doubles.buffer, this.address, count);
  }

  ints(count: number): Int32Array {
    return new Int32Array(this.heap.ints.buffer, this.address, count);
  }
}

type Kind<Element> = new (heap: Heap, address: number) => Element;

/** A list of structs. One of numbers is read with `doubles` or `ints`. */
export class List<Element> extends Struct {
  readonly #Element: Kind<Element>;
  readonly #stride: number;

  constructor(heap: Heap, address: number, Element: Kind<Element>, stride: number) {
    super(heap, address);
    this.#Element = Element;
    this.#stride = stride;
  }

  at(index: number): Element {
    return new this.#Element(this.heap, this.address + this.#stride * index);
  }

  /** The list that starts at `index`. */
  from(index: number): List<Element> {
    return new List(this.heap, this.address + this.#stride * index, this.#Element, this.#stride);
  }

  first(count: number): Element[] {
    return Array.from({ length: count }, (_, index) => this.at(index));
  }

  clear(count: number): void {
    this.heap.bytes.fill(0, this.address, this.address + this.#stride * count);
  }
}
