"""The backbone protocol, its implementations and the model folder."""
