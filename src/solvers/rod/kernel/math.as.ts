// Small vectors, quaternions and poses, and the two ways in which the kernel reaches memory: `List` and `Local`.
//
// The kernel is AssemblyScript, whose classes are pointers. Here they are plain structs, as in C: a struct inside a
// struct lies in place, assigning to a field or to a list's element copies, and `const v = contact.normal` does not.
// A field whose type is `X | null` is a pointer. scripts/kernel/structs.mjs lays them out, and gives each a `copy`.

/** An array of structs or numbers. It does not know its length. */
@unmanaged
export class List<T> {
  @inline @operator("[]") get(index: i32): T {
    if (isReference<T>()) return changetype<T>(changetype<usize>(this) + offsetof<T>() * <usize>index);
    else return load<T>(changetype<usize>(this) + sizeof<T>() * <usize>index);
  }

  @inline @operator("[]=") set(index: i32, value: T): void {
    if (isReference<T>()) this.get(index).copy(value);
    else store<T>(changetype<usize>(this) + sizeof<T>() * <usize>index, value);
  }

  /** These two are for lists of structs. */
  @inline copyFrom(source: List<T>, count: i32): void {
    memory.copy(changetype<usize>(this), changetype<usize>(source), offsetof<T>() * <usize>count);
  }

  @inline clear(count: i32): void {
    memory.fill(changetype<usize>(this), 0, offsetof<T>() * <usize>count);
  }
}

/**
 * A struct as a local variable. Each place in the code that asks for one has its own memory, so nothing is allocated.
 * A function that returns one must be `@inline`, which gives each of its callers their own.
 */
// eslint-disable-next-line @typescript-eslint/no-extraneous-class -- TypeScript allows @inline only on a method
export class Local {
  @inline static of<T>(): T {
    return changetype<T>(memory.data(i32(offsetof<T>()), 16));
  }
}

export function addressOf<T>(struct: T): usize {
  return changetype<usize>(struct);
}

export function clamp(value: f64, low: f64, high: f64): f64 {
  return value < low ? low : value > high ? high : value;
}

@unmanaged
export class Vec3 {
  x: f64;
  y: f64;
  z: f64;

  @inline static of(x: f64, y: f64, z: f64): Vec3 {
    const result = Local.of<Vec3>();
    result.x = x;
    result.y = y;
    result.z = z;
    return result;
  }

  @inline static zero(): Vec3 {
    return Vec3.of(0, 0, 0);
  }

  /** The unit vector along x, y or z. */
  @inline static axis(k: i32): Vec3 {
    return Vec3.of(k === 0 ? 1 : 0, k === 1 ? 1 : 0, k === 2 ? 1 : 0);
  }

  @inline @operator("[]") get(k: i32): f64 {
    return changetype<List<f64>>(this)[k];
  }

  @inline @operator("[]=") set(k: i32, value: f64): void {
    changetype<List<f64>>(this)[k] = value;
  }

  @inline @operator("+") plus(other: Vec3): Vec3 {
    return Vec3.of(this.x + other.x, this.y + other.y, this.z + other.z);
  }

  @inline @operator("-") minus(other: Vec3): Vec3 {
    return Vec3.of(this.x - other.x, this.y - other.y, this.z - other.z);
  }

  @inline @operator("*") times(factor: f64): Vec3 {
    return Vec3.of(this.x * factor, this.y * factor, this.z * factor);
  }

  @inline @operator("/") over(divisor: f64): Vec3 {
    return Vec3.of(this.x / divisor, this.y / divisor, this.z / divisor);
  }

  /** This vector plus `factor` times another. */
  @inline plusTimes(other: Vec3, factor: f64): Vec3 {
    return Vec3.of(this.x + other.x * factor, this.y + other.y * factor, this.z + other.z * factor);
  }

  @inline lerp(to: Vec3, fraction: f64): Vec3 {
    return (this * (1 - fraction)).plusTimes(to, fraction);
  }

  @inline dot(other: Vec3): f64 {
    return this.x * other.x + this.y * other.y + this.z * other.z;
  }

  @inline cross(b: Vec3): Vec3 {
    return Vec3.of(this.y * b.z - this.z * b.y, this.z * b.x - this.x * b.z, this.x * b.y - this.y * b.x);
  }

  @inline squaredNorm(): f64 {
    return this.dot(this);
  }

  @inline norm(): f64 {
    return sqrt(this.squaredNorm());
  }

  @inline unit(): Vec3 {
    return this * (1 / this.norm());
  }

  /** The part that is perpendicular to a unit vector. */
  @inline across(unit: Vec3): Vec3 {
    return this.plusTimes(unit, -this.dot(unit));
  }
}

/** A node's four unknowns, or the loads on them: along x, y and z, and about the axis of the segment that starts there. */
@lanes
@unmanaged
export class NodeVector {
  xyz: Vec3;
  spin: f64;

  @inline @operator("[]") get(k: i32): f64 {
    return changetype<List<f64>>(this)[k];
  }
}

@lanes
@unmanaged
export class Quat {
  x: f64;
  y: f64;
  z: f64;
  w: f64;

  @inline static of(x: f64, y: f64, z: f64, w: f64): Quat {
    const result = Local.of<Quat>();
    result.x = x;
    result.y = y;
    result.z = z;
    result.w = w;
    return result;
  }

  @inline get xyz(): Vec3 {
    return changetype<Vec3>(this);
  }

  @inline conjugate(): Quat {
    return Quat.of(-this.x, -this.y, -this.z, this.w);
  }

  @inline unit(): Quat {
    const inverse = 1 / sqrt(this.xyz.squaredNorm() + this.w * this.w);
    return Quat.of(this.x * inverse, this.y * inverse, this.z * inverse, this.w * inverse);
  }

  @inline @operator("*") times(b: Quat): Quat {
    return Quat.of(
      this.w * b.x + this.x * b.w + this.y * b.z - this.z * b.y,
      this.w * b.y - this.x * b.z + this.y * b.w + this.z * b.x,
      this.w * b.z + this.x * b.y - this.y * b.x + this.z * b.w,
      this.w * b.w - this.x * b.x - this.y * b.y - this.z * b.z,
    );
  }

  /** The vector turned by this rotation, or with `sign` -1 turned back. */
  @inline rotate(v: Vec3, sign: f64 = 1): Vec3 {
    const w = sign * this.w;
    const x = 2 * (this.y * v.z - this.z * v.y);
    const y = 2 * (this.z * v.x - this.x * v.z);
    const z = 2 * (this.x * v.y - this.y * v.x);
    return Vec3.of(
      v.x + w * x + this.y * z - this.z * y,
      v.y + w * y + this.z * x - this.x * z,
      v.z + w * z + this.x * y - this.y * x,
    );
  }
}

@unmanaged
export class Pose {
  position: Vec3;
  rotation: Quat;

  @inline toWorld(point: Vec3): Vec3 {
    return this.rotation.rotate(point) + this.position;
  }

  @inline toLocal(point: Vec3): Vec3 {
    return this.rotation.rotate(point - this.position, -1);
  }

  /** A pose that is given in this one, in the world. */
  @inline @operator("*") times(local: Pose): Pose {
    const result = Local.of<Pose>();
    result.position = this.toWorld(local.position);
    result.rotation = this.rotation * local.rotation;
    return result;
  }
}

/** A symmetric 3 x 3 matrix. */
@unmanaged
export class Symmetric3 {
  xx: f64;
  yx: f64;
  yy: f64;
  zx: f64;
  zy: f64;
  zz: f64;

  @inline setDiagonal(value: f64): void {
    this.xx = this.yy = this.zz = value;
    this.yx = this.zx = this.zy = 0;
  }

  /** Adds the lower triangle of a b'. */
  @inline addOuter(a: Vec3, b: Vec3): void {
    this.xx += a.x * b.x;
    this.yx += a.y * b.x;
    this.yy += a.y * b.y;
    this.zx += a.z * b.x;
    this.zy += a.z * b.y;
    this.zz += a.z * b.z;
  }

  @inline @operator("*") times(v: Vec3): Vec3 {
    return Vec3.of(
      this.xx * v.x + this.yx * v.y + this.zx * v.z,
      this.yx * v.x + this.yy * v.y + this.zy * v.z,
      this.zx * v.x + this.zy * v.y + this.zz * v.z,
    );
  }
}
