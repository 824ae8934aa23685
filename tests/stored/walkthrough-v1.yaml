# yaml-language-server: $schema=../docs/walkthrough.schema.json
version: 1
name: Buy a tent
url: "demo:"
steps:
  - expect_tools: {present: [add_to_cart], absent: [checkout]}
  - call: add_to_cart
    input: {sku: TENT-2P, quantity: 2}
    expect: {output: {itemCount: 2}}
    save: {total: $.total}

  # checkout exists only on the cart route, and waits for the person.
  - click: {role: link, name: Cart 2}
  - call: checkout
    id: order
    wait: false
  - click: {role: button, name: Place order}
  - await: order
    expect:
      output: {status: placed, total: "${total}", order: {$pattern: ^FH-\d+$}}
  - expect_text: Thank you!

  - call: quote_shipping
    cancel_after_ms: 100
    expect: {outcome: cancelled, cancel: stopped}
  - drill: missing-required
    tool: add_to_cart
    input: {sku: TENT-2P}
  - check: The header shows an empty cart
