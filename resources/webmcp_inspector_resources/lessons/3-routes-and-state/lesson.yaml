version: 1
title: 3. Tools follow the page
summary: A tool should exist only while the page can honour it.
steps:
  - say: There is nothing to archive yet, so there is no tool for it. Click **Open the letter**.
    point: page
    do:
      - click: {role: button, name: Open the letter}
      - expect_tools: {present: [archive_letter]}
    then: The route changed, and the page registered `archive_letter` with a **signal**. Aborting that signal is the only way to remove a tool.
  - predict:
      question: Archiving closes the letter, which removes the tool in the middle of its own call. Does the agent still get the result?
      choices: [It does, It does not]
      answer: It does
    say: Run `archive_letter`, and watch the list.
    point: run
    do:
      - call: archive_letter
      - expect_tools: {absent: [archive_letter]}
    then: The call completed, and the tool left. An agent that looks at the list always sees just what can be done now.
  - page: broken.html
    solution: index.html
    say: "**Repair the page.** Here the tool stays after the letter is closed. Pass `{ signal: life.signal }` as the second argument of `registerTool`, and abort it in `closeLetter`."
    point: source
    do:
      - note: The tool must come when the letter is opened, and not before.
      - {expect_tools: {absent: [archive_letter]}, timeout: 1}
      - {click: {role: button, name: Open the letter}, timeout: 3}
      - {expect_tools: {present: [archive_letter]}, timeout: 2}
      - note: The tool must go when the letter is closed.
      - {click: {role: button, name: Back}, timeout: 3}
      - {expect_tools: {absent: [archive_letter]}, timeout: 1}
      - note: The tool must come back with the letter, work, and go again.
      - {click: {role: button, name: Open the letter}, timeout: 3}
      - {call: archive_letter, timeout: 2}
      - {expect_tools: {absent: [archive_letter]}, timeout: 1}
    then: One controller for each stay on a route, aborted on leaving, is the whole pattern. Frameworks do the same when a component unmounts.
