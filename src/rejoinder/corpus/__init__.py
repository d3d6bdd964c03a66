"""Files to pairs: readers, splits, the tokenizer and batches."""
