// Runs in the isolated world when the page is embedded. It tells the window about what a screencast
// does not show: the cursor, tooltips, and the lists and pickers that Chromium draws in windows of their own.

const PICKER_TYPES = ["date", "time", "datetime-local", "month", "week", "color"];
const MAX_OPTIONS = 20000;

const tell = (message) => globalThis.tellViewport(JSON.stringify(message));
const afterPageListeners = (work) => scheduler.postTask(work, { priority: "user-blocking" });

function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

function boxOf(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [x, y, width, height];
}

// Cursor and tooltip

function isOverText(element, x, y) {
  const node = document.caretPositionFromPoint(x, y)?.offsetNode;
  if (node?.nodeType !== Node.TEXT_NODE || node.parentElement !== element) return false;
  const range = document.createRange();
  range.selectNode(node);
  return [...range.getClientRects()].some((r) => x >= r.left && x <= r.right && y >= r.top && y <= r.bottom);
}

let lastHover = "";
function hovered(event) {
  const element = event.composedPath()[0];
  if (!(element instanceof Element)) return;
  const style = getComputedStyle(element);
  let cursor = style.cursor.split(",").at(-1).trim();
  if (cursor === "auto") {
    const text = style.userSelect !== "none" && isOverText(element, event.clientX, event.clientY);
    cursor = element.isContentEditable || text ? "text" : "default";
  }
  const title = (Element.prototype.closest.call(element, "[title]")?.getAttribute("title") ?? "").slice(0, 500);
  if (`${cursor} ${title}` !== lastHover || event.type === "pointerover") tell({ kind: "hover", cursor, title });
  lastHover = `${cursor} ${title}`;
}

// Lists and pickers

let subject = null;
let refocusing = false;
// A colour chooser stays open although the focus left it, and must not be offered again for the same gesture.
let offered = null;

// Taking the focus away closes Chromium's unseen popup. The page hears nothing of it.
function closeNativePopup(element) {
  refocusing = true;
  element.blur();
  element.focus({ preventScroll: true });
  refocusing = false;
}
const hideRefocus = (event) => refocusing && event.stopImmediatePropagation();

function selectOptions(select) {
  return [...select.options].slice(0, MAX_OPTIONS).map((option) => ({
    label: option.label.slice(0, 300),
    group: option.closest("optgroup")?.label.slice(0, 300) ?? "",
    disabled: option.matches(":disabled"),
    hidden: getComputedStyle(option).display === "none",
  }));
}

function offerPicker(candidate) {
  const element = [candidate, focusedElement()].find((each) => each instanceof Element && each.matches(":open"));
  if (element && element === offered) return true;
  let details;
  if (element instanceof HTMLSelectElement && getComputedStyle(element, "::picker(select)").appearance !== "base-select") {
    details = { type: "select", options: selectOptions(element), chosen: element.selectedIndex };
  } else if (element instanceof HTMLInputElement && PICKER_TYPES.includes(element.type)) {
    details = { type: element.type, value: element.value, limits: [element.min, element.max] };
  } else return false;
  subject = element;
  offered = element.type === "color" ? element : null;
  closeNativePopup(element);
  tell({ kind: "picker", box: boxOf(element), ...details });
  return true;
}

function offerSuggestions(element) {
  if (!(element instanceof HTMLInputElement) || !element.list || element.readOnly) return;
  if (PICKER_TYPES.includes(element.type) || element.type === "range") return;
  const typed = element.value.toLowerCase();
  const options = [...element.list.options]
    .filter((option) => !option.disabled && `${option.value} ${option.label}`.toLowerCase().includes(typed))
    .slice(0, 500)
    .map(({ value, label }) => ({ value, label: label && label !== value ? `${value} · ${label}` : value }));
  subject = element;
  tell({ kind: "picker", type: "datalist", box: boxOf(element), options });
}

function interacted(event) {
  const element = event.composedPath()[0];
  if (event.type === "mousedown" || (event.type === "keydown" && [" ", "Enter"].includes(event.key))) offered = null;
  const suggests = event.type === "click" || event.type === "input" || event.key === "ArrowDown";
  afterPageListeners(() => offerPicker(element) || (suggests && offerSuggestions(element)));
}

// Fires the same events, in the same order, as a choice in Chromium's own popup.
inspector.pick = (choice) => {
  const element = subject;
  if (!element?.isConnected) return;
  const property = element instanceof HTMLSelectElement ? "selectedIndex" : "value";
  if (element[property] === choice) return;
  element[property] = choice;
  inspector.onPick?.(element);
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
};

function focusMoved() {
  const element = focusedElement();
  if (!refocusing && element instanceof Element) tell({ kind: "focus", box: boxOf(element) });
}

const copied = () => afterPageListeners(() => tell({ kind: "copied" }));
navigator.clipboard?.addEventListener("clipboardchange", (event) => event.isTrusted && copied());

for (const type of ["blur", "focus", "focusin", "focusout"]) inspector.listen(type, hideRefocus);
for (const type of ["pointermove", "pointerover"]) inspector.listen(type, hovered);
for (const type of ["mousedown", "click", "keydown", "keyup", "input"]) inspector.listen(type, interacted);
for (const type of ["copy", "cut"]) inspector.listen(type, copied);
inspector.listen("focusin", focusMoved);

// Passes a certificate error as Chromium's own warning page does, for this host alone.
inspector.acceptCertificate = () => document.getElementById("proceed-link")?.click();
