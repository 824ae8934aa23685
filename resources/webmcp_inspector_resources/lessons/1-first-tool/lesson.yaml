version: 1
title: 1. Your first tool
summary: Register a tool, call it, and see which events fire.
steps:
  - say: A **tool** is a function that a page offers to an AI agent. This page offers none yet. Click **Offer the tool** in the page.
    point: page
    do:
      - click: {role: button, name: Offer the tool}
      - expect_tools: {present: [switch_lamp]}
    then: The page called `registerTool`. The tool is in the list on the left, and the browser fired `toolchange`, as it does whenever the set of tools changes.
  - predict:
      question: You are about to call the tool, as an agent would. Which events will the page hear?
      choices: [One at the start, One at the end, One at each]
      answer: One at the start
    say: Choose `switch_lamp` in the list, and press **Run**.
    point: run
    do:
      - call: switch_lamp
        expect: {events: [toolactivated]}
    then: The page heard `toolactivated`, the ◆ on the timeline, and nothing more. No event says “completed”.
  - say: Press **Run** again, and this time read the **Result** at the bottom right.
    point: run
    do:
      - call: switch_lamp
    then: Whatever `execute` returns goes to the agent, which cannot see the lamp. So a good result describes the new state.
