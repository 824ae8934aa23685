import { useWebMCP } from "usewebmcp";
import { mountCounter } from "./react_counter.jsx";

mountCounter(useWebMCP);
