"""A folder or a Hub repo as one thing: its files, its lock, and the code that its configs name."""
