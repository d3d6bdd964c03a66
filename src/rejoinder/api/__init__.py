"""The public verbs. Each checks what it can before it imports PyTorch, so that a mistake is refused at once."""
