// The shop itself: products, cart and routes. It knows nothing of WebMCP; tools.js adds that.

export const PRODUCTS = [
  ["TENT-2P", "Two-person tent", "shelter", 249, true, "#7fa88a", "M8 52 40 8l32 44H50L40 32 30 52z"],
  ["BAG-DOWN", "Down sleeping bag", "shelter", 179, true, "#7d9cc0", "M20 18l46 6a6 6 0 0 1 0 12l-46 6a12 12 0 0 1 0-24zm0 6a6 6 0 1 0 .1 0z"],
  ["STOVE-1", "Pocket stove", "kitchen", 45, true, "#d99a6c", "M40 4c9 9 9 19 0 19s-9-10 0-19zM22 27h36v4H44v5h4q8 0 8 8v11H24V44q0-8 8-8h4v-5H22z"],
  ["LAMP-300", "Storm lantern", "gear", 32, true, "#d3b25e", "M34 5h12v6l8 7H26l8-7zM28 21h24v25H28zm12 5q-9 15 0 15t0-15zM24 49h32v6H24z"],
  ["PACK-45", "Ridge pack", "gear", 129, false, "#a58bb5", "M33 5h14v6q11 2 11 14v30H22V25q0-12 11-14zm-4 30v13h22V35z"],
  ["MUG-TI", "Titanium mug", "kitchen", 24, false, "#8fa5a8", "M20 14h32v6h6q8 0 8 10t-8 10h-6q0 10-10 10H30q-10 0-10-10zm32 11v10h5q4 0 4-5t-4-5z"],
].map(([sku, name, category, price, inStock, colour, outline]) => ({ sku, name, category, price, inStock, colour, outline }));

export const $ = (id) => document.getElementById(id);
export const changes = new EventTarget();
const cart = new Map();
let shelfWords = "";
let orders = 0;

export const product = (sku) => PRODUCTS.find((each) => each.sku === sku);
export const onCartRoute = () => location.pathname === "/cart";

export function search(words = "", category) {
  const wanted = words.toLowerCase().split(/\s+/);
  const matches = (each) => wanted.every((word) => `${each.name} ${each.sku} ${each.category}`.toLowerCase().includes(word));
  return PRODUCTS.filter((each) => matches(each) && (!category || each.category === category));
}

export function cartSummary() {
  const lines = [...cart].map(([sku, quantity]) => ({ sku, quantity, price: product(sku).price * quantity }));
  const sum = (key) => lines.reduce((total, line) => total + line[key], 0);
  return { itemCount: sum("quantity"), total: sum("price"), lines };
}

export function add(sku, quantity) {
  cart.set(sku, (cart.get(sku) ?? 0) + quantity);
  render();
}

export function remove(sku) {
  cart.delete(sku);
  render();
}

export function go(path, words = "") {
  if (location.pathname !== path) history.pushState(null, "", path);
  shelfWords = words;
  render();
}

let toastTimer;
export function toast(text) {
  $("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("toast").textContent = ""), 4000);
}

// The person confirms exactly the cart that they saw. If it moved meanwhile, nothing is ordered.
export async function checkOut(signal) {
  const dialog = $("confirm");
  if (dialog.open) return { status: "refused", reason: "Another checkout is waiting for the person." };
  const seen = cartSummary();
  $("confirm-summary").textContent = `${seen.itemCount} × gear for $${seen.total}. This is a demo: nothing is charged.`;
  dialog.returnValue = "";
  dialog.showModal();
  const dismiss = () => dialog.close("");
  signal?.addEventListener("abort", dismiss);
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  signal?.removeEventListener("abort", dismiss);
  signal?.throwIfAborted();

  if (dialog.returnValue !== "place") return { status: "refused", reason: "The person declined." };
  if (JSON.stringify(seen) !== JSON.stringify(cartSummary())) return { status: "refused", reason: "The cart changed." };
  cart.clear();
  render();
  const order = `FH-${1001 + orders++}`;
  toast(`Order ${order} is placed. Thank you!`);
  return { status: "placed", order, total: seen.total };
}

const picture = ({ colour, outline }) =>
  `<svg viewBox="-4 -6 88 72" style="background:${colour}" aria-hidden="true"><path d="${outline}" fill="#fff" fill-rule="evenodd"/></svg>`;

const card = (each) => `<li>${picture(each)}<h2>${each.name}</h2><small>$${each.price} · ${each.sku}</small>
  ${each.inStock ? `<button data-add="${each.sku}" aria-label="Add ${each.name}">Add</button>` : "<button disabled>Sold out</button>"}</li>`;

const line = ({ sku, quantity, price }) => `<li>${picture(product(sku))}<h2>${quantity} × ${product(sku).name}</h2>
  <b>$${price}</b><button data-remove="${sku}" aria-label="Remove ${product(sku).name}">Remove</button></li>`;

let shelfShown;
function render() {
  const { itemCount, total, lines } = cartSummary();
  if (shelfShown !== shelfWords) $("shelf").innerHTML = search((shelfShown = shelfWords)).map(card).join("");
  $("no-match").hidden = $("shelf").children.length > 0;
  $("lines").innerHTML = lines.map(line).join("");
  $("cart-count").textContent = itemCount;
  $("total").textContent = `$${total}`;
  $("shelf-page").hidden = onCartRoute();
  $("cart-page").hidden = !onCartRoute();
  $("empty-cart").hidden = itemCount > 0;
  $("cart-total").hidden = itemCount === 0;
  changes.dispatchEvent(new Event("change"));
}

addEventListener("popstate", render);
addEventListener("click", (event) => {
  const { dataset, pathname, id } = event.target.closest("a, button") ?? {};
  if (dataset?.add) add(dataset.add, 1);
  else if (dataset?.remove) remove(dataset.remove);
  else if (id === "checkout") checkOut();
  else if (pathname) {
    event.preventDefault();
    go(pathname);
  }
});
render();
