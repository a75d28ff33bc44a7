"""One module a command: a plain function that returns data and prints nothing."""
