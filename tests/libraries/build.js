// Usage: node build.js FOLDER
import { build } from "esbuild";

await build({
  entryPoints: ["react_usewebmcp.jsx", "react_use_webmcp_tool.jsx", "vue.js", "angular.js", "polyfill5.js", "polyfill2.js"],
  outdir: process.argv[2],
  bundle: true,
  format: "esm",
  jsx: "automatic",
  ignoreAnnotations: true,
  // StrictMode mounts twice only in development.
  define: { "process.env.NODE_ENV": '"development"' },
  logLevel: "error",
});
