// Runs in an isolated world, which the page can neither see nor change. It reports the page's real
// WebMCP events, and relays what the probe says. A report is [kind, page time, ...details].

// Reports go out one by one, in step with the protocol's events, until a burst makes that too slow.
const BURST = { reports: 40, withinMs: 100, batchMs: 20, batchSize: 600 };

let queue = [];
let flushPlanned = false;
let burstBegan = 0;
let burstCount = 0;

function flush() {
  flushPlanned = false;
  if (!queue.length) return;
  const reports = queue;
  queue = [];
  globalThis.reportToInspector(JSON.stringify([performance.now(), reports]));
}

function report(...fields) {
  const last = queue.at(-1);
  if (fields[0] === "toolchange" && last?.[0] === "toolchange") last[2] += 1;
  else queue.push(fields);

  const now = performance.now();
  if (now - burstBegan > BURST.withinMs) {
    burstBegan = now;
    burstCount = burstCount > 2 * BURST.reports ? BURST.reports : 0;
  }
  if (++burstCount <= BURST.reports || queue.length >= BURST.batchSize) flush();
  else if (!flushPlanned) {
    flushPlanned = true;
    scheduler.postTask(flush, { delay: BURST.batchMs, priority: "user-blocking" });
  }
}

const trusted = (listener) => (event) => event.isTrusted && listener(event);
const onToolChange = trusted((event) => report("toolchange", event.timeStamp, 1));
const onCallEvent = trusted((event) => report(event.type, event.timeStamp, event.toolName));

// A form's fields shadow its methods and properties, so those are reached through the prototype.
const attribute = (element, name) => Element.prototype.getAttribute.call(element, name);
const selectAll = (root, selector) =>
  (root === document ? Document : DocumentFragment).prototype.querySelectorAll.call(root, selector);

function targetsAnotherFrame(form, submitter) {
  const target =
    submitter?.getAttribute("formtarget") ??
    attribute(form, "target") ??
    document.querySelector("base[target]")?.target ??
    "";
  const here = ["", "_self", window.name, ...(window === top ? ["_top", "_parent"] : [])];
  return !here.includes(target);
}

const onSubmit = trusted((event) => {
  const form = event.target;
  const name = attribute(form, "toolname");
  if (!event.agentInvoked || !name) return;
  report("submit", event.timeStamp, name, false);
  // Whether the page prevents the submit is known only after its listeners have run.
  scheduler.postTask(() => {
    if (event.defaultPrevented) return;
    if (targetsAnotherFrame(form, event.submitter)) report("submit", performance.now(), name, true);
    else report("submit-proceeds", performance.now(), name);
  });
});

// It is safe to call this again, as is needed after document.open(), which drops the window's listeners.
const windowListeners = [
  ["submit", onSubmit],
  ["pagehide", flush],
];
function watchWindow() {
  for (const [type, listener] of windowListeners) addEventListener(type, listener, true);
}

// The first read of document.modelContext opens a pipe to the browser. Where a frame's first real document
// takes over the blank one's window, that request races with the commit, and to lose the race kills the
// renderer or leaves the page's getTools() unanswered. So there we read it only once the page does, or
// once the inspector has seen the commit.
const isBlank = (candidate) => candidate.URL.startsWith("about:blank");
const mayHaveTakenOverWindow = () => Boolean(frameElement || opener);
let watched;
function watchTools() {
  watched = document;
  document.modelContext?.addEventListener("toolchange", onToolChange, true);
  document.modelContext?.addEventListener("toolactivated", onCallEvent, true);
  document.modelContext?.addEventListener("toolcancel", onCallEvent, true);
  watchWindow();
}

// The shadow roots that a search has found, or in which the browser has shown us a form.
const shadowRoots = new Set();
function knownRoots() {
  for (const root of shadowRoots) if (!root.isConnected) shadowRoots.delete(root);
  return [document, ...shadowRoots];
}

// Looks at every element, which is slow on a large page.
function searchRoots() {
  const roots = new Set(knownRoots());
  for (const root of roots) {
    for (const { shadowRoot } of selectAll(root, "*")) {
      if (!(shadowRoot instanceof ShadowRoot)) continue;
      roots.add(shadowRoot);
      shadowRoots.add(shadowRoot);
    }
  }
  return [...roots];
}

// A submit event does not leave its shadow root.
function watchForm(form) {
  const root = Node.prototype.getRootNode.call(form);
  if (!(root instanceof ShadowRoot)) return;
  shadowRoots.add(root);
  root.addEventListener("submit", onSubmit, true);
}

function listen(type, listener) {
  windowListeners.push([type, trusted(listener)]);
  watchWindow();
}

// Both worlds share `performance`, and its listeners outlive document.open().
performance.addEventListener(`${CHANNEL}:report`, (event) => {
  event.preventDefault();
  if (watched !== document) watchTools();
  if (typeof event.detail === "string") report("probe", performance.now(), event.detail);
});

// Sends a command to the probe. Returns false if there is no probe.
function tellProbe(...command) {
  const event = new CustomEvent(`${CHANNEL}:command`, { detail: JSON.stringify(command), cancelable: true });
  return !performance.dispatchEvent(event);
}

listen("pointerdown", (event) => report("touched", event.timeStamp));
listen("keydown", (event) => event.key === "Enter" && !event.repeat && report("touched", event.timeStamp));

const inspector = (globalThis.inspector = { watchTools, watchForm, listen, report, flush, tellProbe });
if (!isBlank(document) && !mayHaveTakenOverWindow()) watchTools();
report("hello", performance.now());
tellProbe("hello");
