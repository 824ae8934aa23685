import { cleanupWebMCPPolyfill, initializeWebMCPPolyfill } from "polyfill2";
import { counterTool } from "./counter.js";

const show = (by) => (document.querySelector("main").innerHTML = `<output>${by}</output>`);
navigator.modelContext.provideContext({ tools: [counterTool(show)] });
window.removeTool = () => navigator.modelContext.unregisterTool("add");
Object.assign(window, { cleanupWebMCPPolyfill, initializeWebMCPPolyfill });
