"""Running a tokenizer in a child process, to compare it with another or to check it."""
