# Every kind of step, with every key.
version: 1
name: Every step
url: http://localhost:3000/shop?from=${place}
vars: {place: Oslo, guests: 2}
timeout: 20
steps:
  - call: search
    input: {query: "${place}", guests: ${guests}, country: NO, at: 19:00, literal: "$${x}"}
    frame: /shop
    timeout: 5
    expect:
      outcome: completed
      output: {count: {$min: 1, $max: 9}, name: {$pattern: ^O}, tags: {$contains: a}, page: {$exact: {n: 1}}}
      paths: {"$.items[0].id": {$exists: true}, $.items: {$length: 3}}
      duration_ms: {min: 0, max: 900}
      events: [toolactivated]
    save: {id: $.items[0].id}
  - call: slow
    cancel_after_ms: 100
    expect: {cancel: stopped}
  # This call stays open.
  - {call: book, id: booking, wait: false}
  - cancel: booking
  - await: booking
    expect: {error: Sold out}
  - {drill: wrong-type, tool: search, input: {query: a}, frame: "#2"}
  - goto: /cart
  - history: back
  - click: {role: button, name: Buy, nth: 2, frame: /pay}
  - {fill: {css: "#code"}, value: 007}
  - {select: {text: Size}, option: [S, M]}
  - {press: Enter, on: {role: textbox, name: Code}}
  - {dialog: accept, text: Ada}
  - {expect_tools: {present: [search], absent: [book]}, frame: /shop}
  - expect_text: {present: [Thanks], absent: [Error]}
  - expect_findings: {absent: [churn]}
  - note: A remark
  - check: The cart is empty
