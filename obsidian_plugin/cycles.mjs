// Fails if modules in src/ import each other. ESLint's rule for this overlooks imports of types.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import ts from "typescript";

const modules = readdirSync("src", { recursive: true })
  .filter((name) => name.endsWith(".ts"))
  .map((name) => join("src", name));
const sound = new Set();

function importsOf(module) {
  const { importedFiles } = ts.preProcessFile(readFileSync(module, "utf8"));
  return importedFiles
    .filter(({ fileName }) => fileName.startsWith("."))
    .map(({ fileName }) => join(dirname(module), `${fileName}.ts`))
    .filter((file) => modules.includes(file));
}

function check(module, importers) {
  if (importers.includes(module)) {
    console.error(`An import cycle: ${[...importers.slice(importers.indexOf(module)), module].join(" -> ")}`);
    process.exit(1);
  }
  if (sound.has(module)) return;
  for (const imported of importsOf(module)) check(imported, [...importers, module]);
  sound.add(module);
}

for (const module of modules) check(module, []);
