import { shippedLaws } from "../support/index.ts";

shippedLaws(["R12"]);
