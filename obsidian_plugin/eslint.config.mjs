import { defineConfig } from "eslint/config";
import obsidianmd from "eslint-plugin-obsidianmd";
import tseslint from "typescript-eslint";

const typed = { parser: tseslint.parser, parserOptions: { project: "./tsconfig.json" } };

export default defineConfig([
  { files: ["src/**/*.ts"], extends: [obsidianmd.configs.recommended], languageOptions: typed },
  // The host stands in for Obsidian itself, so the rules for plugins do not apply to it.
  { files: ["test/host/**/*.ts"], extends: [tseslint.configs.recommended], languageOptions: typed },
]);
