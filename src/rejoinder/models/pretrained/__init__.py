"""Models from the Hugging Face hub. They need the extra `pretrained`."""
