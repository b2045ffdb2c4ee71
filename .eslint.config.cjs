// Read by tests/lint-js, which installs these packages and puts them on NODE_PATH.
const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { ignores: ["tools/fz-report/*"], languageOptions: { globals: globals.node } },
  // The report's script runs in a browser, and so do parts of its test and benchmark.
  { files: ["tools/fz-report/*.js", "tests/*/page.mjs"], languageOptions: { globals: globals.browser } },
];
