"""Starts the child process in which a tokenizer runs.

`process` drives it, `staging` copies the files that it loads, and `environments` builds the Pythons that it runs on.
`hubtok.observing.child` is the code that runs in it.
"""
