"""A pretrained sentence encoder."""

from collections.abc import Sequence

import numpy as np
import torch

from rejoinder.corpus.batches import divide
from rejoinder.models.backbone import Floats
from rejoinder.models.hardware import choose_device
from rejoinder.models.pretrained.hub import open_pretrained

_MOST_TOKENS = 128
_MOST_CHARACTERS = 16 * _MOST_TOKENS
_CHARACTERS_AT_ONCE = 1500


class SentenceEncoder:
    def __init__(self, name: str, device: str = "auto") -> None:
        self.name = name
        self.tokenizer, model = open_pretrained(name, "AutoModel", dtype=torch.float32)
        self.model = model.to(choose_device(device))

    @torch.inference_mode()
    def __call__(self, texts: Sequence[str]) -> Floats:
        """The mean of each text's last states, at unit length: the pooling that sentence-transformers models use."""
        numbers = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        distinct, lengths = list(numbers), np.array([min(len(text), _MOST_CHARACTERS) + 2 for text in numbers])
        vectors = np.empty((len(distinct), self.model.config.hidden_size), dtype=np.float32)
        for rows in divide(np.argsort(lengths, kind="stable"), lengths, _CHARACTERS_AT_ONCE):
            inputs = self.tokenizer(
                [distinct[row][:_MOST_CHARACTERS] for row in rows],
                padding=True,
                truncation=True,
                max_length=_MOST_TOKENS,
            ).convert_to_tensors("pt")
            states = self.model(**inputs.to(self.model.device)).last_hidden_state
            sums = (states * inputs["attention_mask"][..., None]).sum(dim=1)
            vectors[rows] = torch.nn.functional.normalize(sums).cpu().numpy()
        return vectors[[numbers[text] for text in texts]]
