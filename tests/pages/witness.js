// Writes down everything that a page could notice about WebMCP, then offers the story as a tool.
const story = [];
const note = (...parts) => void story.push(parts.map(String).join(" "));
const mc = document.modelContext;
const next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
const outcome = (promise) => promise.then((value) => `value ${value}`, (error) => `${error.name}: ${error.message}`);
const find = async (name) => (await mc.getTools()).find((tool) => tool.name === name);
const register = (name, execute, options) => mc.registerTool({ name, description: "d", execute }, options);

for (const type of ["toolchange", "toolactivated", "toolcancel"]) mc.addEventListener(type, (e) => note(type, e.toolName));
addEventListener("unhandledrejection", (event) => note("unhandled", event.reason.name));
addEventListener("error", (event) => note("error", event.message));
addEventListener("securitypolicyviolation", (event) => event.blockedURI.endsWith(".ico") || note("csp", event.blockedURI));

async function main() {
  const descriptor = (holder, key) => JSON.stringify(Object.getOwnPropertyDescriptor(holder, key));
  note(Object.getOwnPropertyNames(window).filter((name) => !name.startsWith("__pw") && !name.includes("playwright")).sort());
  note(mc.registerTool.name, mc.registerTool.length, `${mc.registerTool}`.includes("[native code]"));
  note(descriptor(ModelContext.prototype, "registerTool"), descriptor(Document.prototype, "modelContext"));
  note("modelContext" in navigator, navigator.modelContext, navigator instanceof Object, `${navigator}`, navigator.hasOwnProperty("x"));

  class Counter {
    #calls = 0;
    get name() { return note("read name"), "counter"; }
    get description() { return note("read description", this.#calls), "d"; }
    get execute() { return note("read execute"), function (...args) { note("this", this, args.length, Object.keys(args[1])); }; }
  }
  note(await outcome(mc.registerTool(Object.freeze(new Counter()), { get signal() { return note("read signal"); } })));
  note(await outcome(mc.executeTool(await find("counter"), {})));

  for (const args of [[], [null], [5], [{}], [{ name: "x", description: "d", execute: 5 }], [{ name: "counter", description: "d", execute() {} }, 5]]) {
    note(await outcome(mc.registerTool(...args)));
  }
  note(await outcome(mc.registerTool.call({}, {})));
  note(await outcome(mc.registerTool({ get name() { throw new RangeError("mine"); }, description: "d", execute() {} })));

  const handlers = {
    sync: () => (queueMicrotask(() => note("microtask")), { a: 1 }),
    async: async () => (await 0, note("resumed"), "text"),
    getter: () => ({ get a() { return note("getter"), 1; }, b: { toJSON: () => (note("toJSON"), 2) } }),
    thenable: () => ({ then: (resolve) => (note("then"), resolve(3)) }),
    throws: () => { throw new Error("sync"); },
    rejects: () => Promise.reject(new Error("async")),
    map: () => new Map([[1, 2]]),
    nothing: () => {},
  };
  for (const [name, handler] of Object.entries(handlers)) {
    note(await outcome(register(name, handler)));
    note(name, await outcome(mc.executeTool(await find(name), {})));
  }

  const cancel = new AbortController();
  await register("slow", (_, { signal }) => next(signal, "abort").then(() => (note("aborted", signal.reason.name), Promise.reject(new Error("late")))));
  const cancelled = next(mc, "toolcancel");
  const slow = mc.executeTool(await find("slow"), {}, { signal: cancel.signal }).catch((error) => error.name);
  await next(mc, "toolactivated");
  cancel.abort();
  await cancelled;
  note(await slow);

  // Rejections that nobody handles: a duplicate, and StrictMode's abort.
  register("slow", () => {});
  await next(window, "unhandledrejection");
  const life = new AbortController();
  register("strict", () => {}, { signal: life.signal });
  life.abort();
  await Promise.all([next(window, "unhandledrejection"), register("last", () => {})]);
  const told = story.filter((line) => !line.startsWith("toolchange"));
  const ending = [story.slice(0, story.lastIndexOf("unhandled InvalidStateError")), told.slice(-2)];
  await register("story", () => ending.flat());
}
main().catch((error) => register("story", () => [error.stack]));
