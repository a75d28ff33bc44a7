"""The parts of `hubtok validate` that run in hubtok's own process."""
