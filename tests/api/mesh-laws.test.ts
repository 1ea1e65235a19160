import { shippedLaws } from "../support/index.ts";

shippedLaws(["M1", "M2", "M3", "M4"]);
