import { StrictMode, useState } from "react";
import { createRoot } from "react-dom/client";
import { counterTool } from "./counter.js";

export function mountCounter(useTool) {
  function Counter() {
    const [count, setCount] = useState(0);
    useTool(counterTool(setCount));
    return <output>{count}</output>;
  }
  createRoot(document.querySelector("main")).render(<StrictMode><Counter /></StrictMode>);
}
