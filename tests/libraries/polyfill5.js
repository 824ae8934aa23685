import { cleanupWebMCPPolyfill, initializeWebMCPPolyfill } from "polyfill5";
import { counterTool } from "./counter.js";

initializeWebMCPPolyfill();
const life = new AbortController();
const show = (by) => (document.querySelector("main").innerHTML = `<output>${by}</output>`);
document.modelContext.registerTool(counterTool(show), { signal: life.signal });
window.removeTool = () => life.abort();
Object.assign(window, { cleanupWebMCPPolyfill, initializeWebMCPPolyfill });
