// The shop's WebMCP tools. The browser does not check inputs, so each handler does, and returns its errors.
import * as shop from "./shop.js";

const { $, PRODUCTS } = shop;
const register = (tool, options) => document.modelContext?.registerTool(tool, options);
const object = (properties, required = []) => ({ type: "object", properties, required });
const sku = { type: "string", description: "The product's code, such as TENT-2P." };
const unknownProduct = () => ({ error: `Unknown sku. Use one of ${PRODUCTS.map((each) => each.sku).join(", ")}.` });

function wait(ms, signal) {
  return new Promise((resolve, reject) => {
    setTimeout(resolve, ms);
    signal?.addEventListener("abort", () => reject(signal.reason));
  });
}

register({
  name: "search_products",
  description: "Find products by words or category.",
  annotations: { readOnlyHint: true },
  inputSchema: object({
    query: { type: "string", description: "Words in the product's name." },
    category: { type: "string", enum: ["shelter", "kitchen", "gear"], description: "Only this category." },
  }),
  execute: ({ query = "", category }) =>
    typeof query === "string"
      ? { products: shop.search(query, category).map(({ sku, name, price, inStock }) => ({ sku, name, price, inStock })) }
      : { error: "query must be text." },
});

register({
  name: "get_cart",
  description: "The cart's lines, item count and total.",
  annotations: { readOnlyHint: true },
  inputSchema: object({}),
  execute: () => shop.cartSummary(),
});

register({
  name: "add_to_cart",
  description: "Add a product to the cart by its code. Returns the new cart.",
  inputSchema: object(
    { sku, quantity: { type: "integer", minimum: 1, maximum: 10, default: 1, description: "How many." } },
    ["sku"],
  ),
  execute({ sku, quantity = 1 }) {
    if (!shop.product(sku)) return unknownProduct();
    if (!shop.product(sku).inStock) return { error: `${sku} is sold out. stock_alert can ask for a message.` };
    if (!Number.isInteger(quantity) || quantity < 1 || quantity > 10) return { error: "quantity must be 1 to 10." };
    shop.add(sku, quantity);
    return shop.cartSummary();
  },
});

register({
  name: "quote_shipping",
  description: "Price and days for delivery. Takes 4 s, and stops if it is cancelled.",
  annotations: { readOnlyHint: true },
  inputSchema: object({ postcode: { type: "string", description: "Where to; the shop's town if left out." } }),
  async execute({ postcode = "" }, { signal }) {
    await wait(4000, signal);
    return { price: postcode ? 9 : 4, days: postcode ? 3 : 1 };
  },
});

register({
  name: "reserve_pickup",
  description: "Book a time to collect an order. Takes 2.5 s, and ignores a cancel.",
  inputSchema: object({}),
  // The mistake on show: it never looks at its signal, so the booking is made even after a cancel.
  async execute() {
    await wait(2500);
    shop.toast("Pickup is booked for Saturday at 10:00.");
    return { booked: "Saturday 10:00" };
  },
});

// checkout exists only while the page can honour it: on the cart route, with something in the cart.
let checkoutLife = null;
function syncCheckout() {
  const possible = shop.onCartRoute() && shop.cartSummary().itemCount > 0;
  if (possible && !checkoutLife) {
    checkoutLife = new AbortController();
    register(
      {
        name: "checkout",
        description: "Place the order, once the person confirms it in the page.",
        annotations: { consequentialHint: true },
        inputSchema: object({}),
        execute: (_, { signal }) => shop.checkOut(signal),
      },
      { signal: checkoutLife.signal },
    );
  } else if (!possible && checkoutLife) {
    checkoutLife.abort();
    checkoutLife = null;
  }
}
shop.changes.addEventListener("change", syncCheckout);
syncCheckout();

// The two form tools are declared in index.html. They answer an agent with respondWith.
function onSubmit(form, act) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const result = act(Object.fromEntries(new FormData(form)));
    if (event.agentInvoked) event.respondWith(Promise.resolve(result));
  });
}

onSubmit($("search"), ({ words }) => {
  shop.go("/", words);
  return { showing: shop.search(words).map((each) => each.sku) };
});

onSubmit($("alert"), ({ sku, email }) => {
  shop.toast(`We will write to ${email}.`);
  return { subscribed: sku, email };
});
