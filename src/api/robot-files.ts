/** A robot's `files` hold bytes in a spec, and `{ base64 }` in their place in a scene file and for the schema. */

const CHUNK = 8192;

function mapFiles<Options>(options: Options, convert: (file: unknown) => unknown): Options {
  const files = (options as { files?: unknown } | null)?.files;
  if (Object.prototype.toString.call(files) !== "[object Object]") return options;
  const converted = Object.entries(files as object).map(([name, file]) => [name, convert(file)]);
  return { ...options, files: Object.fromEntries(converted) };
}

export function filesAsText<Options>(options: Options): Options {
  return mapFiles(options, (file) => {
    let bytes: Uint8Array;
    if (ArrayBuffer.isView(file)) bytes = new Uint8Array(file.buffer, file.byteOffset, file.byteLength);
    else if (file instanceof ArrayBuffer) bytes = new Uint8Array(file);
    else return file;
    let binary = "";
    for (let i = 0; i < bytes.length; i += CHUNK) {
      binary += String.fromCharCode.apply(null, bytes.subarray(i, i + CHUNK) as unknown as number[]);
    }
    return { base64: btoa(binary) };
  });
}

export function filesAsBytes<Options>(options: Options): Options {
  return mapFiles(options, (file) => {
    if (typeof file === "string") return file;
    const binary = atob((file as { base64: string }).base64);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
    return bytes;
  });
}
