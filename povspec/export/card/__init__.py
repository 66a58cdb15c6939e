"""The paper card: its `levels` of answers, their `points`, its numbered `items`, and the `page`."""
