version: 1
title: 9. Frames
summary: Who may offer tools, and who may see them.
steps:
  - predict:
      question: The weather widget is an iframe from another origin, and it tries to register two tools. Why are they not in the list?
      choices: [Iframes never can, It needs permission]
      answer: It needs permission
    say: Click **Allow tools** in the page.
    point: page
    do:
      - click: {role: button, name: Allow tools}
      - expect_tools: {present: [get_forecast, get_history]}
    then: A cross-origin iframe may use WebMCP only if the page around it says `allow="tools"`. The list now groups the tools by frame.
  - say: Run `get_history`, one of the widget's tools.
    point: run
    do:
      - call: get_history
    then: The browser's own agent, whose part you play, can call the tools of every frame.
  - predict:
      question: The widget registered only `get_forecast` with `exposedTo` naming the outer page. Which of its tools can that page's own script see?
      choices: [Both, Only get_forecast, Neither]
      answer: Only get_forecast
    say: Run `look_into_widget`, which asks `getTools` from the outer page.
    point: run
    do:
      - call: look_into_widget
        expect: {output: {visible: [get_forecast]}}
    then: "`allow` decides whether a frame may offer tools at all. `exposedTo` decides which other origins may see them. That was the last lesson: try the inspector on a page of your own."
