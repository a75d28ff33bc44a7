"""The parts of `hubtok diff`."""
