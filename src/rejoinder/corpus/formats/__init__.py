"""A small reader for each format. Each yields conversations, or pairs where a row is one."""
