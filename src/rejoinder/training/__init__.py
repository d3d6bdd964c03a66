"""One loop, and an objective for each method."""
