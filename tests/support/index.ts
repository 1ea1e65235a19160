export * from "./curves.ts";
export * from "./data.ts";
export * from "./law.ts";
export * from "./rods.ts";
export * from "./routes.ts";
export * from "./running.ts";
export * from "./theory.ts";
