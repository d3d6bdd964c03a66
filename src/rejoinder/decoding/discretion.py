"""Keeping private details, and the masks that stand for them in training, out of replies."""

from rejoinder.corpus.masking import is_sayable, sayable_sentences, sayable_start
from rejoinder.corpus.tokenizer import END
from rejoinder.decoding.search import Hypothesis
from rejoinder.models.model import Codec


def without_private_sentences(hypothesis: Hypothesis, codec: Codec) -> Hypothesis:
    """Before it is ranked. One that has no other sentence stays as it is, for `shown` to withhold."""
    if not codec.text.mask or is_sayable(text := codec.tokenizer.decode(hypothesis.tokens)):
        return hypothesis
    rest = sayable_sentences(text)
    return hypothesis._replace(tokens=[*codec.tokenizer.encode([rest])[0], END]) if rest else hypothesis


def shown(tokens: list[int], codec: Codec, last_resort: bool = False) -> str:
    """Empty for a reply that must be withheld or, as a `last_resort`, its words up to the first such detail."""
    text = codec.tokenizer.decode(tokens).strip()
    if not codec.text.mask or is_sayable(text):
        return text
    return sayable_start(text) if last_resort else ""
