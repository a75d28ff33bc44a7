from __future__ import annotations

from typing import Any


class Rwkv7Extras:
    """The original's arguments, in their order, and its two tables."""

    def __init__(
        self: Any,
        tokenizer_file: str | None = None,
        eos_token: Any = "<|endoftext|>",
        pad_token: Any = "<|endoftext|>",
        unk_token: Any = "<|endoftext|>",
        add_bos_token: bool = False,
        **kwargs: Any,
    ) -> None:
        if add_bos_token:
            raise ValueError("The World vocabulary has no BOS token. Leave add_bos_token out.")
        kwargs.update(tokenizer_file=tokenizer_file, eos_token=eos_token, pad_token=pad_token, unk_token=unk_token)
        super().__init__(**kwargs)
        self.init_kwargs["add_bos_token"] = False

    @property
    def encoder(self: Any) -> dict[str, int]:
        """Token to id, without the tokens that were appended."""
        if "encoder" not in self.cache:
            self.cache["encoder"] = self._tokenizer.get_vocab(False)
        return self.cache["encoder"]

    @property
    def decoder(self: Any) -> Any:
        """Id to token. The Rust decoder is `backend_tokenizer.decoder`."""
        if "decoder" not in self.cache:
            self.cache["decoder"] = {index: token for token, index in self.encoder.items()}
        return self.cache["decoder"]
