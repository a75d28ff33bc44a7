"""What a repo does with its tokenizer, found by reading its code. Nothing here runs any of it."""
