/** Pages that hold the viewer and a recording, and need nothing else. */
import * as z from "zod";
import { toBase64 } from "../base/base64.ts";
import { parseOptions } from "../base/validate.ts";
import { to_npz } from "./npz.ts";
import { checkRecording, type Recording } from "./recording.ts";
import { escapeMarkup } from "./svg.ts";

/** The options of {@link to_html}. */
export interface PageOptions {
  /** The page's title. @defaultValue "alloy-rods" */
  title?: string;
}

const pageOptions = z.strictObject({ title: z.string().default("alloy-rods") });

/** The page may load nothing, and send nothing. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

/** One page that plays the recording, offline. */
export async function to_html(recording: Recording, options: PageOptions = {}): Promise<string> {
  checkRecording(recording, "to_html");
  const { title } = parseOptions(pageOptions, options, "to_html");
  const { SCRIPT } = await import("../generated/page.ts");
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
<title>${escapeMarkup(title)}</title>
<body style="margin: 0; height: 100dvh; background: #10151f; color: #e8edf5; font-family: system-ui, sans-serif">
<script id="recording" type="application/octet-stream">${toBase64(to_npz(recording))}</script>
<script>${SCRIPT}</script>
</body>
</html>
`;
}
