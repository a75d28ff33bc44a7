"""What families and steps build a tokenizer.json from: its components, its regexes, and tables of characters."""
