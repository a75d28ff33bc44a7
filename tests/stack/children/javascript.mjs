// Encodes texts and decodes ids with @huggingface/tokenizers, for the folder given on stdin.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const { Tokenizer } = createRequire(`${process.env.STACK_ENV}/`)("@huggingface/tokenizers");
const read = (path) => JSON.parse(readFileSync(path, "utf8"));

function answer({ folder, texts, rows }) {
  let tokenizer;
  try {
    tokenizer = new Tokenizer(read(`${folder}/tokenizer.json`), read(`${folder}/tokenizer_config.json`));
  } catch (error) {
    return { error: error.message };
  }
  return {
    ids: texts.map((text) => tokenizer.encode(text).ids),
    texts: rows.map((ids) => tokenizer.decode(ids, { skip_special_tokens: true })),
  };
}

console.log(JSON.stringify(answer(read(0))));
