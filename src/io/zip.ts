/** Checks a zip archive's checksums, which fflate writes but does not read. */
import { strFromU8, ZipPassThrough, type Unzipped } from "fflate";

const END_SIGNATURE = 0x06054b50;
/** The places of fields in the record that ends an archive, and in an entry of its directory. */
const End = { COUNT: 10, DIRECTORY: 16, SIZE: 22 } as const;
const Entry = { CRC: 16, NAME_LENGTH: 28, EXTRA_LENGTH: 30, COMMENT_LENGTH: 32, NAME: 46 } as const;

function crcOf(bytes: Uint8Array): number {
  const stream = Object.assign(new ZipPassThrough(""), { ondata: () => undefined });
  stream.push(bytes, true);
  return stream.crc >>> 0;
}

/** The name of the first of the unpacked `files` that differs from what was packed into `archive`. */
export function firstCorrupt(archive: Uint8Array, files: Unzipped): string | undefined {
  const view = new DataView(archive.buffer, archive.byteOffset, archive.byteLength);
  const [short, long] = [(at: number) => view.getUint16(at, true), (at: number) => view.getUint32(at, true)];
  let end = archive.length - End.SIZE;
  while (long(end) !== END_SIGNATURE) end--;
  let entry = long(end + End.DIRECTORY);
  for (let left = short(end + End.COUNT); left > 0; left--) {
    const nameEnd = entry + Entry.NAME + short(entry + Entry.NAME_LENGTH);
    const name = strFromU8(archive.subarray(entry + Entry.NAME, nameEnd));
    if (Object.hasOwn(files, name) && crcOf(files[name]) !== long(entry + Entry.CRC)) return name;
    entry = nameEnd + short(entry + Entry.EXTRA_LENGTH) + short(entry + Entry.COMMENT_LENGTH);
  }
  return undefined;
}
