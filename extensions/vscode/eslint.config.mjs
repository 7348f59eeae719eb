import typescript from "typescript-eslint";

export default [
  { ignores: ["out", "src/protocol.ts", "test/model", "eslint.config.mjs"] },
  ...typescript.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/no-confusing-void-expression": ["error", { ignoreArrowShorthand: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/switch-exhaustiveness-check": "error",
      // VS Code declares its plain records as classes, and accepts literals for them.
      "@typescript-eslint/no-unsafe-class-instance-assignment": "off",
    },
  },
];
