/** A browser worker's entry. */
import { expose } from "comlink";
import { Service } from "./service.ts";

expose(new Service());
