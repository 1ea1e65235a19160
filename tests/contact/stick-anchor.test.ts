import { shippedLaws } from "../support/index.ts";

shippedLaws(["anchor"]);
