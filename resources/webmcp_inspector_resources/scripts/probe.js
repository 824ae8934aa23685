// Runs in the page's own world before any of its scripts, after describe.js. It sees what handlers do
// and which registrations fail. It adds no global, and passes on every value, error and `this` as it is.

const BUDGET = { ordinary: 2000, late: 100000 };
const MAX_HELD_REPORTS = 1000;
const MAX_NAVIGATOR_READS = 10;

const { dispatchEvent, addEventListener } = EventTarget.prototype;
const { preventDefault } = Event.prototype;
const detailOf = getOwnPropertyDescriptor(CustomEvent.prototype, "detail").get;
const { then } = Promise.prototype;
const { resolve } = Promise;
const Native = { CustomEvent, Error, Promise, Proxy, queueMicrotask, AbortController };
const bus = performance;

function send(text) {
  const event = new Native.CustomEvent(`${CHANNEL}:report`, { __proto__: null, detail: text, cancelable: true });
  return !apply(dispatchEvent, bus, [event]);
}

// In a new tab the observer may arrive a moment after the page has begun.
let held = [];
function report(...fields) {
  const text = stringify(fields);
  if (!send(text) && fields[0] !== "started" && held.length < MAX_HELD_REPORTS) held.push(text);
}

// Runs our own code so that an exception in it never reaches the page.
function safely(work) {
  try {
    work();
  } catch {}
}

const commands = {
  __proto__: null,
  hello() {
    held.forEach(send);
    held = [];
  },
};
apply(addEventListener, bus, [
  `${CHANNEL}:command`,
  (event) => {
    apply(preventDefault, event, []);
    safely(() => {
      const [name, ...details] = parse(apply(detailOf, event, []));
      commands[name](...details);
    });
  },
]);

// Keeps the function's name, length and "[native code]" text.
const around = (original, call) => new Native.Proxy(original, { __proto__: null, apply: call });

// Lets the browser read a dictionary as it would have: each member once, on the original object.
const observed = (dictionary, onRead) =>
  Object(dictionary) === dictionary
    ? new Native.Proxy({}, { __proto__: null, get: (_, key) => onRead(key, dictionary[key]) })
    : dictionary;

function stackText(error) {
  const { stack } = error;
  return typeof stack === "string" ? stack.slice(0, 4000) : "";
}

let runs = 0;
function watchedHandler(execute, registration) {
  return function (...args) {
    const run = ++runs;
    const signal = args[1]?.signal;
    const settled = (threw) => (value) =>
      safely(() => {
        const late = signal?.aborted === true;
        const type = typeName(value);
        const { text, lossy } = describe(value, late ? BUDGET.late : BUDGET.ordinary);
        const plain = typeof value === "object" && !lossy && !late && !threw;
        const aborted = late && threw && (value === signal.reason || value?.cause === signal.reason);
        report("settled", run, threw, type, plain ? null : text, aborted);
      });
    safely(() => {
      report("started", run, registration.name);
      apply(addEventListener, signal, ["abort", () => safely(() => report("aborted", run))]);
    });
    let result;
    try {
      result = apply(execute, this, args);
    } catch (error) {
      settled(true)(error);
      throw error;
    }
    // The browser would make this same promise, so a thenable is still asked only once.
    const promise = apply(resolve, Native.Promise, [result]);
    apply(then, promise, [settled(false), settled(true)]);
    return promise;
  };
}

function reportRejection(definition, nameRead, signal, error, site) {
  // Aborting a registration at once, as React's StrictMode does, is not an error.
  if (signal?.aborted && error === signal.reason) return;
  const message = `${error?.message ?? error}`.replace(/^Failed to execute '\w+' on '\w+': /, "");
  // The browser may have given up before it came to the name.
  const name = nameRead || getOwnPropertyDescriptor(Object(definition), "name")?.value;
  const shownName = typeof name === "string" ? name.slice(0, 200) : "";
  report("rejected", shownName, `${error?.name}`, message.slice(0, 500), stackText(site));
}

function registerTool(original, self, args) {
  const registration = { name: "", signal: undefined, exposedTo: undefined };
  const [definition] = args;
  if (args.length > 0) {
    args[0] = observed(args[0], (key, value) => {
      if (key === "name" && Object(value) !== value && typeof value !== "symbol") registration.name = `${value}`;
      return key === "execute" && typeof value === "function" ? watchedHandler(value, registration) : value;
    });
  }
  if (args.length > 1) args[1] = observed(args[1], (key, value) => (registration[key] = value));
  const site = new Native.Error();
  const promise = apply(original, self, args);
  safely(() => isArray(registration.exposedTo) && report("exposed", registration.name, registration.exposedTo));
  // The page gets a derived promise, so that a rejection which it ignores is still unhandled.
  return apply(then, promise, [
    undefined,
    (error) => {
      safely(() => reportRejection(definition, registration.name, registration.signal, error, site));
      throw error;
    },
  ]);
}

// Which of the two was read last tells whether the page's own code knows the current name.
let reads = {};
function noteRead(holder) {
  if (reads.document !== document) reads = { document, last: "", turns: 0 };
  if (reads.last === holder || (holder === "navigator" && ++reads.turns > MAX_NAVIGATOR_READS)) return;
  reads.last = holder;
  safely(() => report("read", holder, stackText(new Native.Error())));
}

const nativeContext = getOwnPropertyDescriptor(Document.prototype, "modelContext");
if (nativeContext) {
  const get = around(nativeContext.get, (original, self) => (noteRead("document"), apply(original, self, [])));
  defineProperty(Document.prototype, "modelContext", { get });
  defineProperty(ModelContext.prototype, "registerTool", {
    value: around(ModelContext.prototype.registerTool, registerTool),
  });
}
