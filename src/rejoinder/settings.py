"""Everything that `--config FILE.toml` can set, with its default."""

import dataclasses
import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, Self, get_args

from rejoinder.errors import RejoinderError

MAX_SEED = 2**63 - 1
LEARNED_SCORERS = ("coherence", "cosine", "bilinear", "match-pyramid", "backward", "topic", "adversarial")
PRETRAINED_SCORERS = ("relevance", "embedding", "pmi")
SCORERS = (*LEARNED_SCORERS, *PRETRAINED_SCORERS)
REWARDS = (*SCORERS, "dual")
METHODS = ("mle", "maml", "sml")

Config = str | os.PathLike[str] | Mapping[str, Any] | None


def _number(default: Any, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class TextSettings:
    vocabulary: int = _number(8000, 16, 100_000)
    merges: bool = True  # false makes every character a token
    post_window: int = _number(32, 1, 1024)  # tokens read from the end of a post
    reply_window: int = _number(64, 2, 1024)  # tokens learned from the start of a reply, and the most written
    mask: bool = True  # e-mail addresses and phone, card and account numbers are neither learned nor said
    no_repeat: int = _number(3, 0, 1024)  # no reply repeats a run of this many tokens; 0 allows it


@dataclass(frozen=True)
class ModelSettings:
    # What the decoder sees of the post, besides starting from the encoder's last state:
    # nothing more, that state at every step, attention that enters its gates, or attention on its output.
    context: Literal["first", "every", "additive", "dot"] = "dot"
    embedding: int = _number(128, 2, 4096)
    encoder: int = _number(128, 2, 4096)
    decoder: int = _number(192, 2, 4096)
    layers: int = _number(1, 1, 8)
    function_embedding: int = _number(20, 1, 512)
    task_embedding: Literal["parts", "pairs"] = "parts"  # a part for each side's function, or one for each pairing
    tied: bool = True  # one table embeds posts and replies and scores the next token
    clusters: bool = True  # a two-level softmax over frequent and rare tokens
    word2vec: bool = False  # start the embeddings from it, and not at random


@dataclass(frozen=True)
class LoraSettings:
    rank: int = _number(8, 1, 256)


@dataclass(frozen=True)
class DecodingSettings:
    """For `best`, as shares of what suits a model that is quick and knows little."""

    effort: float = _number(1.0, 0.1, 4.0)  # drafts
    boldness: float = _number(1.0, 0.05, 1.0)  # the lean towards rare and topical words, against likely wording
    pull: float = _number(0.0, 0.0, 100.0)  # of each token of a draft towards a function that is asked for


@dataclass(frozen=True)
class TrainingSettings:
    optimizer: Literal["adamw", "sgd"] = "adamw"
    rate: float = _number(0.01, 1e-7, 100.0)
    decay: float = _number(1.0, 0.01, 1.0)  # below 1, the rate ignores the budget and falls by this factor when stalled
    embedding_rate: float = _number(1.3, 0.0, 100.0)  # a multiple of `rate`
    weight_decay: float = _number(0.1, 0.0, 10.0)
    clip: float = _number(1.0, 1e-3, 1e6)
    dropout: float = _number(0.4, 0.0, 0.9)  # the most: it rises from 0 as the same pairs come round again
    batch_tokens: int = _number(2000, 1, 1_000_000)
    hidden_functions: float = _number(0.25, 0.0, 1.0)  # the share of labels that a step takes as unknown
    rare_repeats: int = _number(6, 1, 100)  # the most times that a pair with a rare function comes in an epoch
    hidden_posts: float = _number(0.08, 0.0, 0.9)  # the share taken as empty, to learn P(reply) beside P(reply | post)
    patience: int = _number(3, 1, 1_000_000)  # epochs without a gain before stopping
    most_epochs: int = _number(0, 0, 1_000_000)  # where minutes allow more; 0 is no limit
    validation_pairs: int = _number(1500, 1, 1_000_000)
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    shortlist: bool = True  # estimate a flat softmax from a sample of the vocabulary


@dataclass(frozen=True)
class CoherenceSettings:
    negatives: Literal["auto", "random", "hard", "batch"] = (
        "auto"  # what the bilinear model and MatchPyramid rank below
    )
    update: Literal["gradient", "best-of-n"] = "gradient"
    scaling: Literal["auto", "fixed", "min-max"] = "auto"
    posts: int = _number(32, 1, 10_000)  # in a step
    samples: int = _number(3, 2, 256)  # replies drawn for each post
    rate: float = _number(0.002, 1e-7, 100.0)
    # The next four are in units of the reward's spread among the replies to one post.
    kl: float = _number(0.03, 0.0, 100.0)
    copy_penalty: float = _number(3.0, 0.0, 100.0)
    repeat_penalty: float = _number(3.0, 0.0, 100.0)
    length_penalty: float = _number(2.0, 0.0, 100.0)  # for each usual length that a reply runs past the first
    likelihood: float = _number(0.1, 0.0, 100.0)  # the weight of the loss on human pairs
    encoder: str = "auto"  # the model behind `embedding`
    language_model: str = "auto"  # the one behind `pmi`


@dataclass(frozen=True)
class MetaSettings:
    share: float = _number(0.3, 0.01, 1.0)  # of the reply model's budget; likelihood has the rest, and goes first
    second_order: bool = True
    attention: bool = True  # SML's, over the training tasks
    gate: bool = True  # SML's, on the weights that adapt
    tasks: tuple[str, ...] = ()  # each as "post function>reply function"; with none, the commonest
    tasks_a_step: int = _number(3, 1, 256)
    support: int = _number(16, 1, 4096)  # pairs for a task's inner steps
    query: int = _number(32, 1, 4096)  # other pairs, to judge those steps on
    inner_steps: int = _number(1, 1, 32)
    inner_rate: float = _number(0.2, 1e-7, 100.0)
    rate: float = _number(0.002, 1e-7, 100.0)
    new_share: float = _number(0.5, 0.0, 1.0)  # of a step's tasks, those whose reply function is taken as never seen
    likelihood: float = _number(1.0, 0.0, 100.0)  # the weight of the loss on ordinary batches


@dataclass(frozen=True)
class AdaptationSettings:
    """Meta-learning's inner steps are made in the same way, at their own rate."""

    weights: Literal["decoder", "all"] = "decoder"
    rate: float = _number(0.2, 1e-7, 100.0)
    embedding_rate: float = _number(4.0, 0.0, 100.0)  # a multiple of `rate`
    batch: int = _number(32, 1, 4096)  # examples in a step
    posts: int = _number(64, 8, 4096)  # to try the function on
    folds: int = _number(4, 2, 64)  # of the examples, for the estimate


@dataclass(frozen=True)
class Settings:
    text: TextSettings = TextSettings()
    model: ModelSettings = ModelSettings()
    lora: LoraSettings = LoraSettings()
    training: TrainingSettings = TrainingSettings()
    decoding: DecodingSettings = DecodingSettings()
    coherence: CoherenceSettings = CoherenceSettings()
    meta: MetaSettings = MetaSettings()
    adaptation: AdaptationSettings = AdaptationSettings()

    @classmethod
    def load(cls, config: Config, base: Self | None = None) -> Self:
        """What `config` leaves out is as in `base`, or else the default."""
        if config is None or isinstance(config, Mapping):
            return cls.from_dict(config or {}, base)
        try:
            return cls.from_dict(tomllib.loads(Path(config).read_text("utf-8-sig")), base)
        except OSError as error:
            raise RejoinderError(f"{config}: {error.strerror}.") from error
        except (ValueError, RejoinderError) as error:
            raise RejoinderError(f"{config}: {error}") from error

    @classmethod
    def from_dict(cls, values: Mapping[str, Any], base: Self | None = None) -> Self:
        values = dict(values)
        preset = values.pop("preset", "default")
        if not isinstance(preset, str) or preset.lower() not in PRESETS:
            raise RejoinderError(f"preset is {preset!r}. Choose from {', '.join(PRESETS)}.")
        return _updated(_updated(base or cls(), PRESETS[preset.lower()], ""), values, "")

    def to_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def _published(context: str) -> dict[str, Any]:
    sizes = {"embedding": 300, "encoder": 300, "decoder": 300}
    return {
        "model": {"context": context, **sizes, "tied": False, "clusters": False},
        "training": {"batch_tokens": 2400, "rate": 0.005},
        "coherence": {"rate": 0.0005},
    }


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "seq2seq": _published("first"),
    "rnn-encdec": _published("every"),
    "seq2seq-att": _published("additive"),
}


def _updated(settings: Any, values: Mapping[str, Any], section: str) -> Any:
    fields = {field.name: field for field in dataclasses.fields(settings)}
    changes = {}
    for name, value in values.items():
        if name not in fields:
            raise RejoinderError(f"{section}{name} is not a setting. Choose from {', '.join(fields)}.")
        current = getattr(settings, name)
        if not dataclasses.is_dataclass(current):
            changes[name] = _checked(fields[name], value, section + name)
        elif isinstance(value, Mapping):
            changes[name] = _updated(current, value, f"{name}.")
        else:
            raise RejoinderError(f"{name} is a section. Write [{name}] above its settings.")
    return dataclasses.replace(settings, **changes)


def _checked(setting: dataclasses.Field[Any], value: Any, name: str) -> Any:
    if isinstance(setting.default, tuple):
        if not isinstance(value, list | tuple) or not all(isinstance(entry, str) for entry in value):
            raise RejoinderError(f'{name} is {value!r}. It must be a list of texts, such as ["a", "b"].')
        return tuple(value)
    if choices := get_args(setting.type):
        return check_choice(name, value, choices)
    if setting.type is str:
        if not isinstance(value, str) or not value.strip():
            raise RejoinderError(f"{name} is {value!r}. It must be a model's name or folder, or auto.")
        return value
    if setting.type is bool:
        if not isinstance(value, bool):
            raise RejoinderError(f"{name} is {value!r}. It must be true or false.")
        return value
    low, high = setting.metadata["range"]
    return check_number(name, value, low, high, whole=setting.type is int)


def check_choice(name: str, value: Any, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value.lower() not in choices:
        raise RejoinderError(f"{name} is {value!r}. Choose from {', '.join(choices)}.")
    return value.lower()


def check_rewards(value: Any, alone: Sequence[str]) -> tuple[str, ...]:
    """Rewards joined by "+", or one of the names that stand `alone`."""
    if not isinstance(value, str) or "+" not in value:
        return (check_choice("reward", value, (*alone, *REWARDS)),)
    return tuple(dict.fromkeys(check_choice("reward", name.strip(), REWARDS) for name in value.split("+")))


def check_number(name: str, value: Any, low: float, high: float, whole: bool = False) -> Any:
    numeric = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not numeric or not low <= value <= high:
        kind = "a whole number" if whole else "a number"
        raise RejoinderError(f"{name} is {value!r}. It must be {kind} from {low:,} to {high:,}.")
    return int(value) if whole else float(value)
