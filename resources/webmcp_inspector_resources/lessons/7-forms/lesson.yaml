version: 1
title: 7. Forms as tools
summary: Autosubmit, review, respondWith and reset.
steps:
  - say: A `<form>` with a `toolname` is a tool, and its fields are the schema. Choose `find_book`, type any word, and press **Run**.
    point: form
    do:
      - call: find_book
        input: {words: owls}
    then: With `toolautosubmit`, the browser filled in the form and submitted it. The page's submit handler answered the agent through `respondWith`.
  - predict:
      question: The form of `borrow_book` has no `toolautosubmit`. What does a call to it do?
      choices: [It fails, It fills and waits, It submits]
      answer: It fills and waits
    say: Run `borrow_book` with any title. Then click **Borrow** in the page.
    point: form
    do:
      - {call: borrow_book, input: {book: Owls of the North}, id: loan, wait: false}
      - click: {role: button, name: Borrow}
      - await: loan
    then: The call waited, shown hollow on the timeline, until the person had reviewed and submitted the form. Use this for anything that commits the person.
  - say: Run `borrow_book` again, but this time click **Clear** in the page.
    point: run
    do:
      - {call: borrow_book, input: {book: Owls of the North}, id: loan, wait: false}
      - click: {role: button, name: Clear}
      - await: loan
        expect: {outcome: cancelled, events: [toolactivated]}
    then: Resetting the form is how a person says no. The agent is told “cancelled”, but the call's bar does not end in a red cross. That would be `toolcancel`, which fires only when the caller cancels.
