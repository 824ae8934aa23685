version: 1
title: Counting sheep
summary: A lesson with every key.
steps:
  - predict:
      question: What does `count_sheep` answer at first?
      choices: [0, 1]
      answer: 0
    say: Choose `count_sheep` and press **Run**.
    point: run
    do:
      - call: count_sheep
        expect: {output: {sheep: 0}}
    then: No sheep yet.
  - say: Repair the page, so that the tool sees new sheep.
    page: index.html
    solution: repaired.html
    do:
      - note: After one click it must answer 1.
      - click: {role: button, name: One more}
      - call: count_sheep
        expect: {output: {sheep: 1}}
