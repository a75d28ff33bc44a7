"""The documented limits. Past one, hubtok refuses before it does the work."""

MAX_SPEC_BYTES = 2**20
MAX_VOCAB_BYTES = 64 * 2**20
MAX_IDS = 2_000_000
MAX_TOKEN_BYTES = 1024
MAX_REPLACEMENT = 64
