export * from "./data.ts";
export * from "./law.ts";
export * from "./routes.ts";
