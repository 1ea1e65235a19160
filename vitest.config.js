import { defineConfig } from "vitest/config";

// The tests state their own flags, so whatever the shell holds must not reach them.
const VARIABLES = ["STICK_ANCHOR", "CHAIN_GRIP", "IMPRATIO", "ROUTE", "DEVICE", "THREADS"].map(
  (name) => `ALLOY_${name}`,
);
console.log(`The tests ignore ${VARIABLES.join(", ")}; \`alloy-rods laws\` judges them.`);
for (const name of VARIABLES) Reflect.deleteProperty(process.env, name);

export default defineConfig(({ mode }) => ({
  test: {
    // The modes "gpu" and "gpu-spec" run the tests that take minutes on a software adapter, and "browser" those that draw.
    include: [`tests/**/*.${mode.startsWith("gpu") ? "gpu" : mode === "browser" ? "browser" : "test"}.ts`],
    // Vitest's module runner makes numeric code about 11 times slower, so Node itself loads the source.
    pool: "forks",
    execArgv: ["--import", "tsx"],
    server: { deps: { external: [/\/src\//, /\/dist\//, /\/scripts\/gauntlet\//] } },
    // A software adapter fills the cores by itself, and each process would compile the shaders anew.
    maxWorkers: mode === "browser" || mode.startsWith("gpu") ? 1 : "100%",
    // Loading the source and warming it up takes seconds, so a process runs many files.
    isolate: false,
    env: { ALLOY_FULL_LAWS: mode.endsWith("spec") ? "1" : "" },
    testTimeout: mode.endsWith("spec") || mode === "gpu" ? 1_800_000 : 180_000,
    hookTimeout: 180_000,
  },
}));
