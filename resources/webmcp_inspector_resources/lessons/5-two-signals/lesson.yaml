version: 1
title: 5. The two signals
summary: Removing a tool does not cancel its call.
steps:
  - predict:
      question: "`print_report` waits until the printer has paper. If the page removes the tool while a call waits, what becomes of the call?"
      choices: [It is cancelled, It goes on]
      answer: It goes on
    say: Run `print_report`. Then click **Close the panel** in the page, and after that **Add paper**.
    point: run
    do:
      - {call: print_report, id: printing, wait: false}
      - click: {role: button, name: Close the panel}
      - click: {role: button, name: Add paper}
      - await: printing
      - expect_tools: {absent: [print_report]}
    then: The call outlived its tool. The **registration's** signal decides only whether new calls can begin. So whatever a call waits for must outlive the panel, as **Add paper** does.
  - page: index.html
    say: Run `print_report` and click **Close the panel** again. This time, press **Cancel** on the call's row in the timeline.
    point: run
    do:
      - {call: print_report, id: printing, wait: false}
      - click: {role: button, name: Close the panel}
      - cancel: printing
      - await: printing
        expect: {outcome: cancelled, cancel: stopped}
    then: The **call's** own signal still worked, although the tool was gone. One signal is for the tool, and one for each call.
