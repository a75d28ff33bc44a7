"""A file for each command, with its options, its public function and its printing."""
