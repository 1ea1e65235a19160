import { shippedLaws } from "../support/index.ts";

shippedLaws(["friction-limit"]);
