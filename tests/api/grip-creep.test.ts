import { shippedLaws } from "../support/index.ts";

shippedLaws(["grip-creep"]);
