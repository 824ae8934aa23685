// Runs in the isolated world while a walkthrough is recorded or a lesson runs. It reports the person's
// clicks, typing and choices, each with a locator by role and name.

const INPUT_ROLES = {
  checkbox: "checkbox", radio: "radio", range: "slider", number: "spinbutton", search: "searchbox",
  button: "button", submit: "button", reset: "button", image: "button", file: "button", hidden: "",
};
const CLICKED_ROLES = ["button", "link", "checkbox", "radio", "switch", "tab", "option", "treeitem", "combobox",
  "menuitem", "menuitemcheckbox", "menuitemradio"];
const MAX_NAME = 120;

const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
const attribute = (element, name) => Element.prototype.getAttribute.call(element, name);
const isShown = (element) => Element.prototype.checkVisibility.call(element, { visibilityProperty: true });
const isTypedInto = (element) =>
  element.isContentEditable ||
  element instanceof HTMLTextAreaElement ||
  (element instanceof HTMLInputElement && !["checkbox", "radio", "button"].includes(INPUT_ROLES[element.type]));

function roleOf(element) {
  if (attribute(element, "role")) return tidy(attribute(element, "role")).split(" ")[0];
  if (element instanceof HTMLInputElement) return element.list ? "combobox" : (INPUT_ROLES[element.type] ?? "textbox");
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (element instanceof HTMLAnchorElement) return element.hasAttribute("href") ? "link" : "";
  return { button: "button", textarea: "textbox" }[element.localName] ?? "";
}

function textOf(node, without) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (!(node instanceof Element) || node === without || attribute(node, "aria-hidden") === "true") return "";
  const { display, visibility } = getComputedStyle(node);
  if (display === "none" || visibility === "hidden") return "";
  const children = node.assignedNodes?.({ flatten: true }) ?? (node.shadowRoot ?? node).childNodes;
  const own = attribute(node, "aria-label") ?? attribute(node, "alt");
  const text = own ?? [...children].map((child) => textOf(child, without)).join("");
  return display === "inline" && own === null ? text : ` ${text} `;
}

function nameOf(element) {
  const byId = (id) => element.getRootNode().getElementById(id)?.textContent ?? "";
  const isField = element instanceof HTMLInputElement || element instanceof HTMLSelectElement || isTypedInto(element);
  const ways = [
    () => tidy(attribute(element, "aria-labelledby")).split(" ").map(byId).join(" "),
    () => attribute(element, "aria-label"),
    () => [...(element.labels ?? [])].map((label) => textOf(label, element)).join(" "),
    () => (["button", "submit", "reset"].includes(element.type) && isField ? element.value : ""),
    () => (isField || roleOf(element) === "combobox" ? attribute(element, "alt") : textOf(element)),
    () => attribute(element, "title"),
    () => attribute(element, "placeholder"),
  ];
  for (const way of ways) if (tidy(way())) return tidy(way());
  return "";
}

function everyElement() {
  const found = [];
  const visit = (root) => root.querySelectorAll("*").forEach((each) => (found.push(each), each.shadowRoot && visit(each.shadowRoot)));
  visit(document);
  return found;
}

function selectorOf(element) {
  for (const key of ["data-testid", "id", "name"]) {
    const value = attribute(element, key);
    if (value) return key === "id" ? `#${CSS.escape(value)}` : `${element.localName}[${key}=${JSON.stringify(value)}]`;
  }
  return element.localName;
}

function locatorOf(element) {
  const role = roleOf(element);
  const name = role ? nameOf(element) : isTypedInto(element) || element.children.length ? "" : tidy(element.textContent);
  let locator, isAlike;
  if (!name || name.length > MAX_NAME) {
    locator = { css: selectorOf(element) };
    isAlike = (other) => Element.prototype.matches.call(other, locator.css);
  } else if (role) {
    locator = { role, name };
    isAlike = (other) => roleOf(other) === role && nameOf(other) === name && !other.closest("[aria-hidden=true]");
  } else {
    locator = { text: name };
    isAlike = (other) => !other.firstElementChild && tidy(other.textContent) === name;
  }
  const alike = everyElement().filter((other) => other === element || (isAlike(other) && isShown(other)));
  return alike.length > 1 ? { ...locator, nth: alike.indexOf(element) + 1 } : locator;
}

const locators = new WeakMap();
function acted(action, element, value) {
  // Typing can change a field's name, as by an error in its label, so the first locator holds.
  if (action === "click" || !locators.has(element)) locators.set(element, locatorOf(element));
  const locator = locators.get(element);
  const names = [element.name, element.id, locator.name, element.autocomplete, inspector.isPassword(element) && "password"];
  inspector.report("acted", performance.now(), action, locator, value, names.filter((each) => each && typeof each === "string"));
}

function changed(element) {
  if (element instanceof HTMLSelectElement) {
    const labels = [...element.selectedOptions].map((option) => option.label);
    acted("select", element, element.multiple ? labels : labels[0]);
  } else if (isTypedInto(element)) acted("fill", element, element.value ?? element.innerText);
}

// Enter in a field clicks its form's button, and a click on a label clicks its control. Neither is the person's.
let echoUntil = 0;
function clicked(event) {
  const path = event.composedPath().filter((node) => node instanceof Element);
  if (event.timeStamp <= echoUntil || isTypedInto(path[0]) || path[0].closest("select")) return;
  const control = path.find((each) => CLICKED_ROLES.includes(roleOf(each)));
  const label = control ? null : path.find((each) => each instanceof HTMLLabelElement && each.control);
  if (label && isTypedInto(label.control)) return;
  const isActive = label || getComputedStyle(path[0]).cursor === "pointer" || path[0].closest("summary, [onclick]");
  if (control || isActive) acted("click", control ?? path[0], null);
  if (label) echoUntil = event.timeStamp;
}

function pressed(event) {
  const [element] = event.composedPath();
  echoUntil = 0;
  const submits = event.key === "Enter" && !event.shiftKey && !event.isComposing && element instanceof HTMLInputElement;
  if (submits && isTypedInto(element)) {
    acted("press", element, "Enter");
    echoUntil = Infinity;
  } else if (event.key === "Escape") inspector.report("acted", performance.now(), "press", {}, "Escape", []);
}

if (!inspector.onPick) {
  inspector.onPick = changed;
  inspector.listen("input", (event) => changed(event.composedPath()[0]));
  inspector.listen("click", clicked);
  inspector.listen("keydown", pressed);
  inspector.listen("pointerdown", () => (echoUntil = 0));
}
