"""How an answer is labelled, written and exported."""
