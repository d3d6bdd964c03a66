"""Finding and choosing replies, for every backbone."""
