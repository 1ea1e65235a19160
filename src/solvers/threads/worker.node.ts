/** A Node worker's entry. */
import { expose } from "comlink";
import { workerData } from "node:worker_threads";
import { Service } from "./service.ts";

expose(new Service(), workerData);
