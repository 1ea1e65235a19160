import { shippedLaws } from "../support/index.ts";

shippedLaws(["R6", "R13", "U4"]);
