version: 1
title: 6. Registering again
summary: StrictMode, churn, stale closures and batches.
steps:
  - say: In development, React's **StrictMode** mounts a component, unmounts it and mounts it again at once. Click **Mount** to do the same.
    point: page
    do:
      - click: {role: button, name: Mount}
      - expect_tools: {present: [count_sheep]}
    then: The tool was added, removed and added again, and the first promise rejected with an AbortError. That is expected and harmless.
  - page: churn.html
    say: This page puts the count into the tool's description, so each change needs a new registration. Click **Count ten**.
    point: page
    do:
      - click: {role: button, name: Count ten}
      - expect_findings: {present: [churn]}
    then: That is **churn**, and the Findings tab reports it. Agents must read the tools again each time, and a call in between finds none. Keep descriptions fixed, and put state into results.
  - page: batch.html
    predict:
      question: Three tools only make sense together, and share one signal. The third has an invalid name. How many are left?
      choices: [None, Two, Three]
      answer: None
    say: Click **Register all three**.
    point: page
    do:
      - click: {role: button, name: Register all three}
      - expect_findings: {present: [missing-tool]}
      - expect_tools: {absent: [open_gate, close_gate]}
    then: The browser would have kept the first two. The page aborted the shared signal, so an agent never sees half a set.
  - page: stale.html
    predict:
      question: This page registers once, with the count as it was then. After one more sheep, what does the tool answer?
      choices: [0 sheep, 1 sheep]
      answer: 0 sheep
    say: Click **One more** in the page, and then run `count_sheep`.
    point: page
    do:
      - click: {role: button, name: One more}
      - call: count_sheep
        expect: {output: {sheep: 0}}
    then: That is a **stale closure**, the usual price of avoiding churn carelessly. The handler remembers the value from its registration.
  - page: stale.html
    solution: repaired.html
    say: "**Repair the page.** Make the handler read the latest `state` when it is called, without registering again."
    point: source
    do:
      - note: Before any click it must answer 0.
      - {call: count_sheep, timeout: 2, expect: {output: {sheep: 0}}}
      - note: After one click it must answer 1.
      - {click: {role: button, name: One more}, timeout: 3}
      - {call: count_sheep, expect: {output: {sheep: 1}}}
      - note: After six clicks it must answer 6.
      - &more {click: {role: button, name: One more}}
      - *more
      - *more
      - *more
      - *more
      - {call: count_sheep, expect: {output: {sheep: 6}}}
      - note: It must not register again at each click.
      - expect_findings: {absent: [churn]}
    then: Register once, and read state at call time. In React, that is what a ref is for.
