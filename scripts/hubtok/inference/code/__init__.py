"""Detaches a tokenizer's own code from transformers' plumbing, into one file. It is read here, and never run."""
