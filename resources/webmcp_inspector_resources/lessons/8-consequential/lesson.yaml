version: 1
title: 8. Consequential calls
summary: The person confirms, and only what they saw.
steps:
  - say: "`pay_bill` spends money, so it is marked **consequential**. Run it. The inspector asks first, as an agent should. Then click **Pay** in the page."
    point: run
    do:
      - {call: pay_bill, id: paying, wait: false}
      - click: {role: button, name: Pay}
      - await: paying
        expect: {output: {paid: {$exists: true}}}
    then: The hint is only advice, which an agent may ignore. The real safeguard is the page's own question, which the handler waits for.
  - page: index.html
    predict:
      question: The page asks “Pay $4?”, but the bill grows to $8 before the person answers. What should be paid?
      choices: [$4, $8, Nothing]
      answer: Nothing
    say: Run `pay_bill`. While the page asks, click **Add a coffee**, and then **Pay**.
    point: run
    do:
      - {call: pay_bill, id: paying, wait: false}
      - click: {role: button, name: Add a coffee}
      - click: {role: button, name: Pay}
      - await: paying
        expect: {outcome: returned_error, output: {status: refused}}
    then: The person agreed to a bill that no longer exists, so the tool refused and said why. Bind a confirmation to the exact state that was shown.
