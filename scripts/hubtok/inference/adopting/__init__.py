"""The parts of `hubtok adopt`: run the original, try specs until one gives its ids, and compare the two."""
