// Part of the probe. Writes a value as JavaScript would show it, without running its getters or toJSON.

// These are saved now, before the page can replace them.
const { apply, getOwnPropertyDescriptor, getPrototypeOf, defineProperty } = Reflect;
const { stringify, parse } = JSON;
const { keys, hasOwn } = Object;
const { isArray } = Array;
const plainPrototype = Object.prototype;
const MAX_DESCRIBED_DEPTH = 12;

function typeName(value) {
  if (value === null) return "null";
  if (typeof value === "number" && value - value !== 0) return "non-finite number";
  if (typeof value !== "object") return typeof value;
  if (isArray(value)) return "array";
  const prototype = getPrototypeOf(value);
  if (prototype === null || prototype === plainPrototype) return "object";
  const name = getOwnPropertyDescriptor(prototype, "constructor")?.value?.name;
  return typeof name === "string" && name ? name : "object";
}

const domErrorPrototype = DOMException.prototype;
function errorPart(error, key) {
  let holder = error;
  while (holder && !getOwnPropertyDescriptor(holder, key)) holder = getPrototypeOf(holder);
  const { get, value } = getOwnPropertyDescriptor(holder ?? {}, key) ?? {};
  if (get) return holder === domErrorPrototype ? apply(get, error, []) : "(getter)";
  return typeof value === "string" ? value : "";
}

// Returns the text, cut near `budget` characters, and whether JSON would lose part of the value.
function describe(root, budget) {
  let lossy = false;
  const spend = (text) => ((budget -= text.length), text);
  const loses = (text) => ((lossy = true), spend(text));

  function list(items, write) {
    let text = "";
    for (const item of items) {
      if (text) text += ", ";
      if (budget <= 0) return `${text}…`;
      text += write(item);
    }
    return text;
  }

  function member(holder, key, depth) {
    const descriptor = getOwnPropertyDescriptor(holder, key);
    return descriptor?.get ? spend("(getter)") : write(descriptor?.value, depth + 1);
  }

  function write(value, depth) {
    switch (typeof value) {
      case "string":
        return spend(value.length > budget ? `${stringify(value.slice(0, budget))}…` : stringify(value));
      case "number":
        return value - value === 0 ? spend(`${value}`) : loses(`${value}`);
      case "boolean":
        return spend(`${value}`);
      case "bigint":
        return loses(`${value}n`);
      case "undefined":
        // An undefined member is the usual way to leave something out.
        return depth ? spend("undefined") : loses("undefined");
      case "symbol":
        return loses("Symbol()");
      case "function":
        return loses("a function");
    }
    if (value === null) return spend("null");
    if (depth > MAX_DESCRIBED_DEPTH) return spend("…");
    budget -= 2;
    if (value instanceof Error) return loses(`${errorPart(value, "name")}: ${errorPart(value, "message")}`.slice(0, Math.max(budget, 200)));
    if (value instanceof Date) return spend(`Date(${apply(Date.prototype.toJSON, value, [])})`);
    if (value instanceof Map) {
      const entries = list(value, ([key, item]) => `${write(key, depth + 1)} => ${write(item, depth + 1)}`);
      return `${loses("Map")} {${entries}}`;
    }
    if (value instanceof Set) return `${loses("Set")} {${list(value, (item) => write(item, depth + 1))}}`;
    if (isArray(value)) return `[${list(apply(Array.prototype.keys, value, []), (i) => member(value, i, depth))}]`;
    const name = typeName(value);
    if (ArrayBuffer.isView(value)) return loses(name);
    const members = list(keys(value), (key) => `${spend(stringify(key))}: ${member(value, key, depth)}`);
    if (name === "object") return `{${members}}`;
    return `${members ? spend(name) : loses(name)} {${members}}`;
  }

  return { text: write(root, 0), lossy };
}
