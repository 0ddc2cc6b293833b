import js from "@eslint/js";
import globals from "globals";

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...markup.map((property) => ({ property, message: "The user's text must stay text." })),
      ],
    },
  },
  { files: ["playground/**", "test/**"], languageOptions: { globals: globals.browser } },
  { files: ["playground/texts.js"], languageOptions: { globals: { process: "readonly" } } },
  { ignores: ["playground/**"], languageOptions: { globals: globals.node } },
];
