/** All simulation happens here, off the page's thread. */
import { expose } from "comlink";
import * as grip from "./sims/grip.ts";
import * as scenes from "./sims/scenes.ts";
import * as flying from "./sims/throw.ts";
import * as tie from "./sims/tie.ts";
import * as worlds from "./sims/worlds.ts";

const sims = { ...flying, ...grip, ...scenes, ...tie, ...worlds };
export type Sims = typeof sims;

expose(sims);
