import { shippedLaws } from "../support/index.ts";

shippedLaws(["J1", "J2", "J3", "J4", "J5", "J6"]);
