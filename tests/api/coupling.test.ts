import { shippedLaws } from "../support/index.ts";

shippedLaws(["coupling"]);
