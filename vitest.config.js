import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    include: ["tests/**/*.test.ts"],
    // Vitest's module runner makes numeric code about 11 times slower, so Node itself loads the source.
    pool: "forks",
    execArgv: ["--import", "tsx"],
    server: { deps: { external: [/\/src\//, /\/dist\//] } },
    maxWorkers: "100%",
    env: { ALLOY_FULL_LAWS: mode === "spec" ? "1" : "" },
    testTimeout: mode === "spec" ? 1_800_000 : 180_000,
    hookTimeout: 180_000,
  },
}));
