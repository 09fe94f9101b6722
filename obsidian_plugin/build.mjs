// Builds main.js. With --check it only fails if the committed one differs from the source.
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const { outputFiles } = buildSync({
  entryPoints: ["src/main.ts"],
  bundle: true,
  external: ["obsidian"],
  format: "cjs",
  target: "es2020",
  charset: "utf8",
  banner: { js: "// Built from src/ by build.mjs." },
  write: false,
});
const built = outputFiles[0].text;

if (!process.argv.includes("--check")) {
  writeFileSync("main.js", built);
} else if (readFileSync("main.js", "utf8") !== built) {
  console.error("main.js does not match src/. Run: npm run build");
  process.exit(1);
}
