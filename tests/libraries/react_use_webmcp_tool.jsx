import { useWebMCP } from "use-webmcp-tool";
import { mountCounter } from "./react_counter.jsx";

mountCounter(useWebMCP);
