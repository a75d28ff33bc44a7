"""Trains the model of bundles/sentencepiece-bpe on the text of this project's licence. Run it from the top folder."""

from pathlib import Path

from sentencepiece import SentencePieceTrainer


def main() -> None:
    lines = [line.strip() for line in Path("LICENSE").read_text("utf-8").splitlines() if line.strip()]
    with open("bundles/sentencepiece-bpe/tokenizer.model", "wb") as model:
        SentencePieceTrainer.train(
            sentence_iterator=iter(lines),
            model_writer=model,
            model_type="bpe",
            vocab_size=800,
            byte_fallback=True,
            normalization_rule_name="identity",
            remove_extra_whitespaces=False,
            pad_id=3,
            num_threads=1,
            minloglevel=2,
        )


if __name__ == "__main__":
    main()
