version: 1
title: 4. Cancel
summary: A cancel is a request, and it undoes nothing.
steps:
  - say: Each call gets a **signal** of its own, which aborts if the caller cancels. Run `brew_tea`, and press **Cancel** within five seconds.
    point: cancel
    do:
      - call: brew_tea
        cancel_after_ms: 600
        expect: {outcome: cancelled, cancel: stopped, events: [toolactivated, toolcancel]}
    then: The handler passed its signal on to `wait`, so it stopped at once and no tea was made. The red cross at the end of its bar on the timeline is the page's `toolcancel` event.
  - page: bread.html
    predict:
      question: "`bake_bread` never looks at its signal. If you cancel it, is a loaf baked?"
      choices: [It is, It is not]
      answer: It is
    say: Run `bake_bread`, press **Cancel** within three seconds, and keep watching the page.
    point: cancel
    do:
      - call: bake_bread
        cancel_after_ms: 600
        expect: {outcome: cancelled, cancel: ran_on}
    then: The agent was told “cancelled”, yet the loaf was baked. The hatched bar shows the handler running on. The browser cannot stop a handler; it can only ask.
  - page: letter.html
    predict:
      question: "`post_letter` honours its signal. If you cancel after the letter has gone into the box, does it come back?"
      choices: [It does, It does not]
      answer: It does not
    say: Run `post_letter`, wait until the page says **Posted**, and then press **Cancel**.
    point: cancel
    do:
      - call: post_letter
        cancel_after_ms: 1500
        expect: {outcome: cancelled, duration_ms: {min: 1010}}
    then: That moment is the **commit point**. Before it, a cancel should leave no trace. After it, a cancel undoes nothing, so answer as soon as you can.
  - page: bread.html
    solution: repaired.html
    say: "**Repair the page.** Make `bake_bread` stop when it is cancelled. A handler's second argument is `{ signal }`."
    point: source
    do:
      - note: A cancelled call must stop at once.
      - {call: bake_bread, cancel_after_ms: 300, timeout: 2, expect: {outcome: cancelled, cancel: stopped}}
      - note: The next call must bake the first loaf, as the cancelled one baked none.
      - {call: bake_bread, expect: {output: {loaves: 1}}}
    then: "`fetch` takes the same signal, so in real code it is often a matter of passing it on."
