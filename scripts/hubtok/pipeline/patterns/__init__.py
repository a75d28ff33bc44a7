"""Users' regexes: read into a tree, checked for the time that they can take, and written for each engine."""
