version: "3.1"
nlu:
- intent: book_trip
  examples: |
    - I need a ticket from [Leeds]{"entity": "city", "role": "from"} to [York]{"entity": "city", "role": "to"}
- intent: change_seat
  examples: |
    - can I change my seat to a [window](seat) one
