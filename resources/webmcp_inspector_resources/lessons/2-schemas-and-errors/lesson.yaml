version: 1
title: 2. Schemas and errors
summary: Nothing enforces a schema, and a thrown error says nothing.
steps:
  - predict:
      question: A tool's **schema** describes its input. This one allows 1 to 8 guests. What happens if an agent sends 40?
      choices: [The browser refuses, The handler gets 40]
      answer: The handler gets 40
    say: Choose `book_table`, type **40** for `guests`, and press **Run anyway**.
    point: form
    do:
      - call: book_table
        input: {guests: 40}
        expect: {output: {booked: {$min: 9}}}
    then: The bistro now has a table that it cannot seat. A schema is advice to the agent; the browser checks nothing and fills in no defaults.
  - page: errors.html
    predict:
      question: The kitchen is out of soup, so `order_soup` throws an error that says why. What does the agent learn?
      choices: [The error's message, Only that it failed]
      answer: Only that it failed
    say: Run `order_soup`.
    point: run
    do:
      - call: order_soup
        expect: {outcome: failed}
    then: The inspector can show you the message, but the agent is told only that the call failed. It cannot know to try the salad.
  - say: "`order_pie` has the same trouble, but **returns** its error. Run it."
    point: run
    do:
      - call: order_pie
        expect: {outcome: returned_error}
    then: This time the agent gets the words, and can act on them. Return errors as values.
  - page: index.html
    solution: repaired.html
    say: "**Repair the page.** Edit `execute` in the source so that it returns `{ error: \"…\" }` unless `guests` is a whole number from 1 to 8."
    point: source
    do:
      - note: With 40 guests it must return an error.
      - {call: book_table, input: {guests: 40}, timeout: 2, expect: {outcome: returned_error}}
      - note: With 0 guests it must return an error.
      - {call: book_table, input: {guests: 0}, expect: {outcome: returned_error}}
      - note: With guests left out it must return an error.
      - {call: book_table, expect: {outcome: returned_error}}
      - note: With 2.5 guests it must return an error.
      - {call: book_table, input: {guests: 2.5}, expect: {outcome: returned_error}}
      - note: A refused booking must not be made.
      - {expect_text: No booking yet, timeout: 1}
      - note: With 8 guests it must still book.
      - {call: book_table, input: {guests: 8}, expect: {output: {booked: 8}}}
      - {expect_text: A table for 8, timeout: 1}
    then: The handler now checks for itself, and tells the agent how to do better.
