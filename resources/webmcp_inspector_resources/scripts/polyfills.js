// Part of the probe, after probe.js. Finds a WebMCP polyfill, lists its tools and calls them.

const MUTATORS = ["registerTool", "unregisterTool", "provideContext", "clearContext"];

let polyfill = null;
let listingPlanned = false;

// The current polyfill mirrors the native API. Version 2 lists and calls through a testing object.
async function polyfillTools() {
  return polyfill.getTools ? polyfill.getTools() : navigator.modelContextTesting.listTools();
}

async function listPolyfillTools() {
  listingPlanned = false;
  try {
    const tools = (await polyfillTools()).map(({ name, title, description, inputSchema, annotations }) => ({
      name,
      title: title ?? "",
      description,
      schema: typeof inputSchema === "string" ? inputSchema : stringify(inputSchema),
      annotations: annotations ?? polyfill.tools?.get?.(name)?.annotations ?? {},
    }));
    report("polyfill-tools", tools);
  } catch {}
}

function planListing() {
  if (listingPlanned) return;
  listingPlanned = true;
  apply(Native.queueMicrotask, window, [listPolyfillTools]);
}

function adoptPolyfill() {
  if (polyfill) return;
  const installed = (holder) => Object.hasOwn(holder, "modelContext") && holder.modelContext;
  const found = installed(navigator) || (!nativeContext && document.modelContext);
  if (!found || (nativeContext && found instanceof ModelContext)) return;
  polyfill = found;
  if (found instanceof EventTarget) {
    apply(addEventListener, found, ["toolchange", () => (report("polyfill-toolchange"), planListing())]);
  } else {
    // Version 2 has room for one change callback, and that is the page's.
    const prototype = getPrototypeOf(found);
    const holder = prototype === plainPrototype ? found : prototype;
    for (const name of MUTATORS.filter((key) => typeof holder[key] === "function")) {
      const value = around(holder[name], (original, self, args) => (planListing(), apply(original, self, args)));
      defineProperty(holder, name, { value });
    }
  }
  planListing();
}

const polyfillCalls = new Map();

orders.call = async (id, name, inputText) => {
  const controller = new Native.AbortController();
  const options = { signal: controller.signal };
  polyfillCalls.set(id, controller);
  try {
    const tool = polyfill.getTools && (await polyfillTools()).find((candidate) => candidate.name === name);
    const text = await (tool
      ? polyfill.executeTool(tool, inputText, options)
      : navigator.modelContextTesting.executeTool(name, inputText, options));
    report("polyfill-result", id, "Completed", typeof text === "string" ? text : "null");
  } catch (error) {
    if (options.signal.aborted) report("polyfill-result", id, "Canceled", "");
    else report("polyfill-result", id, "Error", `${error?.message ?? error}`);
  } finally {
    polyfillCalls.delete(id);
  }
};

orders.cancel = (id) => polyfillCalls.get(id)?.abort();

// A getter would make `"modelContext" in navigator` true. A silent link at the end of navigator's
// prototype chain hears the same question and leaves the answer alone. A polyfill asks it before it installs.
function heardOnNavigator(key) {
  if (key !== "modelContext") return;
  noteRead("navigator");
  apply(Native.queueMicrotask, window, [() => quietly(adoptPolyfill)]);
}
const { get: getMember, has: hasMember } = Reflect;
Object.setPrototypeOf(
  Navigator.prototype,
  new Native.Proxy(
    {},
    {
      get: (target, key, receiver) => (heardOnNavigator(key), getMember(target, key, receiver)),
      has: (target, key) => (heardOnNavigator(key), hasMember(target, key)),
    },
  ),
);
apply(addEventListener, window, ["load", () => quietly(adoptPolyfill)]);
