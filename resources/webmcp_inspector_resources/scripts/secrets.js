// Runs in the isolated world. It tells the inspector what must be kept out of files: what is entered into
// secret fields, and the text that a screenshot of the page may show.

const MAYBE_SECRET = /pass|pwd|secret|token|key|card|cc|cv[cv]|otp|one-time|credential/i;
const TYPING_PAUSE_MS = 1000;
const MAX_VISIBLE_TEXT = 500000;

const reportedValues = new WeakMap();
// A "show password" button turns the field into a plain one.
const oncePassword = new WeakSet();
function notePassword(field) {
  if (field.type === "password") oncePassword.add(field);
}
inspector.isPassword = (field) => (notePassword(field), oncePassword.has(field));

function reportSecret(field) {
  if (!(field instanceof HTMLInputElement) || field.value.length > 4000) return;
  const names = inspector.isPassword(field) ? ["password"] : [field.name, field.id, field.autocomplete];
  if (!MAYBE_SECRET.test(names.join()) || ["checkbox", "radio", "submit", "button"].includes(field.type)) return;
  if (field.value && reportedValues.get(field) !== field.value) report("secret", performance.now(), names, field.value);
  reportedValues.set(field, field.value);
}

// Each keystroke would make a secret of every beginning of the value.
let typingTimer;
listen("input", (event) => {
  const [field] = event.composedPath();
  notePassword(field);
  clearTimeout(typingTimer);
  if (event.inputType === "insertText" || event.inputType?.startsWith("delete")) {
    typingTimer = setTimeout(() => reportSecret(field), TYPING_PAUSE_MS);
  } else reportSecret(field);
});
for (const type of ["change", "focusout"]) listen(type, (event) => reportSecret(event.composedPath()[0]));
listen("keydown", (event) => event.key === "Enter" && reportSecret(event.composedPath()[0]));
listen("submit", (event) => Element.prototype.querySelectorAll.call(event.target, "input").forEach(reportSecret));

// Returns the text that a person can read. For a screenshot it includes the fields, and is null if too long.
inspector.visibleText = (forScreenshot) => {
  const isShown = (element) => Element.prototype.checkVisibility.call(element, { visibilityProperty: true });
  const hasRoom = window === top || (innerWidth > 0 && innerHeight > 0 && (!frameElement || isShown(frameElement)));
  const texts = [document.documentElement?.innerText ?? ""];
  for (const root of searchRoots()) {
    for (const field of selectAll(root, "input, textarea")) {
      reportSecret(field === document.activeElement ? null : field);
      if (forScreenshot && field.type !== "password" && field.type !== "hidden") texts.push(field.value);
    }
    if (root === document || !(isShown(root.host) || getComputedStyle(root.host).display === "contents")) continue;
    for (const node of root.childNodes) {
      texts.push(node instanceof Text ? node.data : node instanceof HTMLElement && isShown(node) ? node.innerText : "");
    }
  }
  const text = hasRoom ? texts.join("\n") : "";
  return forScreenshot && text.length > MAX_VISIBLE_TEXT ? null : text;
};
