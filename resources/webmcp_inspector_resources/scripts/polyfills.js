// Part of the probe, after probe.js. Finds a WebMCP polyfill, lists its tools and calls them.

const MUTATORS = ["registerTool", "unregisterTool", "provideContext", "clearContext"];
const RECHECK_MS = 250;
const postTask = scheduler.postTask.bind(scheduler);

let polyfill = null;
let listingPlanned = false;

// The current polyfill mirrors the native API. Version 2 lists and calls through a testing object.
async function polyfillTools() {
  if (!polyfill) return [];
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

function scheduleListing() {
  if (listingPlanned) return;
  listingPlanned = true;
  apply(Native.queueMicrotask, window, [listPolyfillTools]);
}

function installedPolyfill() {
  // The current polyfill's alias on navigator warns when it is read.
  const found = (!nativeContext && document.modelContext) || (hasOwn(navigator, "modelContext") && navigator.modelContext);
  return found && !(nativeContext && found instanceof ModelContext) ? found : null;
}

// A page can remove its polyfill, or install it again, and no event reports a removal.
let recheckScheduled = false;
function adoptPolyfill() {
  const found = installedPolyfill();
  if (found !== polyfill) {
    polyfill = found;
    scheduleListing();
    if (found) watchPolyfill(found);
  }
  if (polyfill && !recheckScheduled) {
    recheckScheduled = true;
    const recheck = () => ((recheckScheduled = false), safely(adoptPolyfill));
    postTask(recheck, { __proto__: null, delay: RECHECK_MS });
  }
}

const onPolyfillChange = () => (report("polyfill-toolchange"), scheduleListing());
const watchedHolders = new WeakSet();
function watchPolyfill(found) {
  if (found instanceof EventTarget) apply(addEventListener, found, ["toolchange", onPolyfillChange]);
  // Version 2 has room for one change callback, and that is the page's.
  const holder = hasOwn(found, "registerTool") ? found : getPrototypeOf(found);
  if (watchedHolders.has(holder)) return;
  watchedHolders.add(holder);
  for (const name of MUTATORS.filter((key) => typeof holder[key] === "function")) {
    defineProperty(holder, name, { value: around(holder[name], watchedMutator(name)) });
  }
}

const watchedMutator = (method) => (original, self, args) => {
  scheduleListing();
  const site = new Native.Error();
  const name = method === "registerTool" ? "" : `${method}()`;
  const noted = (error) => (safely(() => reportRejection(args[0], name, args[1]?.signal, error, site)), error);
  try {
    const result = apply(original, self, args);
    if (!(result instanceof Native.Promise)) return result;
    return apply(then, result, [
      undefined,
      (error) => {
        throw noted(error);
      },
    ]);
  } catch (error) {
    throw noted(error);
  }
};

const polyfillCalls = new Map();

function answer(id, status, text) {
  if (polyfillCalls.delete(id)) report("polyfill-result", id, status, text);
}

commands.call = async (id, name, inputText) => {
  const controller = new Native.AbortController();
  const options = { signal: controller.signal };
  polyfillCalls.set(id, controller);
  try {
    adoptPolyfill();
    if (!polyfill) return answer(id, "Error", "The page has removed its polyfill.");
    const tool = polyfill.getTools && (await polyfillTools()).find((candidate) => candidate.name === name);
    const text = await (tool
      ? polyfill.executeTool(tool, inputText, options)
      : navigator.modelContextTesting.executeTool(name, inputText, options));
    answer(id, "Completed", typeof text === "string" ? text : "null");
  } catch (error) {
    answer(id, "Error", `${error?.message ?? error}`);
  }
};

// It answers by itself, as a call whose script was stopped never settles.
commands.cancel = (id) => {
  const controller = polyfillCalls.get(id);
  answer(id, "Canceled", "");
  controller?.abort();
};

// A getter would make `"modelContext" in navigator` true. A silent link at the end of navigator's
// prototype chain hears the same question and leaves the answer alone. A polyfill asks it before it installs.
function onNavigatorRead(key) {
  if (key !== "modelContext") return;
  noteRead("navigator");
  apply(Native.queueMicrotask, window, [() => safely(adoptPolyfill)]);
}
const { get: getMember, has: hasMember } = Reflect;
Object.setPrototypeOf(
  Navigator.prototype,
  new Native.Proxy(
    {},
    {
      get: (target, key, receiver) => (onNavigatorRead(key), getMember(target, key, receiver)),
      has: (target, key) => (onNavigatorRead(key), hasMember(target, key)),
    },
  ),
);
apply(addEventListener, window, ["load", () => safely(adoptPolyfill)]);
