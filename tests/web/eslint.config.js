// The lint rules. scripts/test-web.sh runs ESLint from the repository's root.

import js from "@eslint/js";
import globals from "globals";

const webGpu = { GPUAdapter: "readonly", GPUBuffer: "readonly", GPUQueue: "readonly" };

export default [js.configs.recommended, { languageOptions: { globals: { ...globals.browser, ...webGpu } } }];
