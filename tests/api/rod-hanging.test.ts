import { shippedLaws } from "../support/index.ts";

shippedLaws(["R4", "R5"]);
