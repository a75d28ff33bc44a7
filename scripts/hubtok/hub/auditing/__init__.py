"""What a repo would load with its tokenizer, found without running any of it."""
