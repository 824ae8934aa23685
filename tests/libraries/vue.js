import { useWebMCP } from "@vueuse/core";
import { createApp, h, ref } from "vue";
import { counterTool } from "./counter.js";

createApp({
  setup() {
    const count = ref(0);
    useWebMCP(counterTool((by) => (count.value = by)));
    return () => h("output", count.value);
  },
}).mount("main");
