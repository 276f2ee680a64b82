// Every .js file of the repository is the script of a page. Paths count from its root.
import js from "@eslint/js";
import {defineConfig} from "eslint/config";
import globals from "globals";

export default defineConfig({
  files: ["**/*.js"],
  extends: [js.configs.recommended],
  languageOptions: {globals: globals.browser},
  rules: {
    "eqeqeq": "error",
    "no-var": "error",
    "prefer-const": "error",
    // The pages show other people's text, which must never be parsed.
    "no-eval": "error",
    "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map(property => ({property}))],
  },
});
