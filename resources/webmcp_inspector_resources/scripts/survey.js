// Runs in the isolated world, after observer.js. On request it tells what the protocol leaves out:
// whether WebMCP works here, titles, odd schemas, password fields, and forms that did not become tools.

const VALID_NAME = /^[A-Za-z0-9_.-]{1,128}$/;
const MAX_INVALID_FORMS = 200;
const ANSWER_MS = 700;

const toolForms = () =>
  knownRoots().flatMap((root) => [...selectAll(root, "form:is([toolname], [tooldescription], [toolautosubmit])")]);
const formElements = Object.getOwnPropertyDescriptor(HTMLFormElement.prototype, "elements").get;

function invalidForms(forms, scriptToolNames) {
  const taken = new Set(scriptToolNames);
  const invalid = [];
  for (const form of forms) {
    const name = attribute(form, "toolname");
    let reason = null;
    if (name === null) reason = "form-missing-name";
    else if (attribute(form, "tooldescription") === null) reason = "form-missing-description";
    else if (!VALID_NAME.test(name)) reason = "invalid-name";
    else if (taken.has(name)) reason = "duplicate-name";
    else taken.add(name);
    const label = ["id", "tooldescription"].find((key) => attribute(form, key));
    const markup = label ? `<form ${label}="${attribute(form, label).slice(0, 80)}">` : "A <form>";
    if (reason) invalid.push([reason, (name ?? "").slice(0, 200), markup]);
  }
  return invalid.slice(0, MAX_INVALID_FORMS);
}

function passwordFields(form) {
  const isSecret = (field) => field.type === "password" || /\bcc-(number|csc)\b/.test(field.autocomplete);
  return [...formElements.call(form)].filter(isSecret).map((field) => field.name);
}

// Returns the document to ask for this one's tools, or null if it has had none. See watchTools for why not always its own.
function documentToAsk(everything) {
  if (watched === document) return document;
  if (!everything) return null;
  let asked = document;
  while (isBlank(asked) && asked.defaultView.frameElement) asked = asked.defaultView.frameElement.ownerDocument;
  return asked;
}

// Returns null if the page has lost the race that observer.js describes, so that getTools() never answers.
let unanswered = null;
function getToolsInTime(asked) {
  if (unanswered === document) return null;
  const answer = asked?.modelContext?.getTools();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      unanswered = document;
      answer.then(() => ((unanswered = null), report("answered", performance.now())));
      resolve(null);
    }, ANSWER_MS);
    Promise.resolve(answer ?? []).then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

function schemaText(tool) {
  try {
    return JSON.stringify(tool.inputSchema);
  } catch {
    return "";
  }
}

// `schemaless` names tools that came without a schema, and `formTools` those known to be forms.
// With `everything`, each tool is described in full. With `deep`, new shadow roots are looked for.
inspector.survey = async (schemaless, formTools, everything, deep) => {
  watchWindow();
  if (deep) searchRoots();
  const allForms = toolForms();
  allForms.forEach(watchForm);
  const result = { support: "native", probed: tellProbe("hello"), title: document.title, tools: [], invalidForms: [] };
  if (!("modelContext" in document)) result.support = isSecureContext ? "no-webmcp" : "insecure-context";
  let tools = [];
  try {
    tools = await getToolsInTime(allForms.length ? document : documentToAsk(everything));
  } catch (error) {
    if (error.name === "NotAllowedError") result.support = "permissions-policy";
    else if (error.name === "SecurityError") result.support = "origin-keying";
    else throw error;
  }
  result.whole = tools !== null;
  tools = tools?.filter((tool) => tool.window === window) ?? formTools.map((name) => ({ name, title: "" }));
  everything &&= result.whole;
  if (tools.length) watchTools();

  const forms = new Map(allForms.toReversed().map((form) => [attribute(form, "toolname"), form]));
  const knownForms = new Set(formTools);
  const isForm = ({ name, description }) =>
    knownForms.has(name) || (forms.has(name) && attribute(forms.get(name), "tooldescription") === description);
  const wanted = new Set(schemaless);
  for (const tool of tools) {
    const form = isForm(tool) ? forms.get(tool.name) : undefined;
    const entry = { name: tool.name, title: tool.title, passwords: form ? passwordFields(form) : [] };
    if (everything || (result.whole && wanted.has(tool.name))) entry.schema = schemaText(tool);
    if (everything) {
      entry.description = tool.description;
      entry.form = Boolean(form);
      entry.annotations = { ...tool.annotations };
      if (form && attribute(form, "toolautosubmit") !== null) entry.annotations.autosubmit = true;
    }
    if (everything || entry.title || entry.passwords.length || entry.schema !== undefined) result.tools.push(entry);
  }
  // Where WebMCP is blocked, every tool form is one that went missing.
  const blocked = result.support === "native" ? [] : forms.keys();
  result.invalidForms = invalidForms(allForms, [...tools.filter((tool) => !isForm(tool)).map((tool) => tool.name), ...blocked]);
  return JSON.stringify(result);
};

// Outlines a form tool for a moment. An animation leaves the page's DOM and styles as they are.
inspector.highlight = (name) => {
  const form = toolForms().find((candidate) => attribute(candidate, "toolname") === name);
  if (!form) return false;
  Element.prototype.scrollIntoView.call(form, { block: "center", behavior: "instant" });
  const lit = { outline: "3px solid #2f5fe3", outlineOffset: "4px", boxShadow: "0 0 0 100vmax #0f172a40" };
  Element.prototype.animate.call(form, [lit, { ...lit, offset: 0.8 }, {}], 2000);
  return true;
};
