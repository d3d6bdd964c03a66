"""Which of several files belong together, and which split each one is."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath

from rejoinder.corpus.sources import Source
from rejoinder.errors import RejoinderError

SPLIT_OF_NAME = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["valid", "validation", "val", "dev"], "valid"),
    **dict.fromkeys(["test", "testing"], "test"),
}
_SPLIT_WORD = re.compile(rf"(?<![a-z])({'|'.join(SPLIT_OF_NAME)})(?![a-z])")
_SHARD = re.compile(r"[-_.]?\d+(-of-\d+(-[0-9a-f]+)?)?")
_SIDE_WORDS = (
    "posts?|src|sources?|questions?|query|queries|prompts?|inputs?|contexts?|messages?|enc|from|in|q|x",
    "reply|replies|responses?|resp|tgt|trg|targets?|answers?|outputs?|comments?|cmnt|dec|to|out|a|r|y",
)
_POST_WORD, _REPLY_WORD = (re.compile(rf"(?<![a-z])({words})(?![a-z])") for words in _SIDE_WORDS)
_CONVOKIT_NOTES = {"speakers.json", "users.json", "conversations.json", "corpus.json", "index.json"}
_HUB_NOTES = {"dataset_info.json", "dataset_infos.json", "dataset_dict.json"}


def without_notes(sources: Sequence[Source]) -> list[Source]:
    """Leave out what describes a corpus, and the corpora and models that were written into a folder of other files."""
    names: dict[PurePosixPath, set[str]] = defaultdict(set)
    for source in sources:
        names[source.place.parent].add(source.place.name)
    written = {
        folder
        for folder, here in names.items()
        if here >= {"corpus.json", "train.jsonl"} or here >= {"model.json", "weights.safetensors"}
    }
    others = any(source.place.parent not in written and not source.ignored for source in sources)
    kept = []
    for source in sources:
        folder, name = source.place.parent, source.place.name
        convokit = not names[folder].isdisjoint({"utterances.jsonl", "utterances.json"})
        if (
            name in _HUB_NOTES
            or (convokit and name in _CONVOKIT_NOTES)
            or (folder in written and name == "corpus.json")
        ):
            continue
        source.ignored |= others and folder in written and bool(folder.parts)
        kept.append(source)
    return kept


def aligned(sources: Sequence[Source]) -> dict[Source, Source]:
    """Files of posts with their files of replies, by names that differ in that word alone."""
    replies = {key: source for source in sources for key in _blanked(source, _REPLY_WORD)}
    found: dict[Source, Source] = {}
    for source in sources:
        if matches := [replies.pop(key) for key in _blanked(source, _POST_WORD) if key in replies]:
            found[source] = matches[0]
    return found


def _blanked(source: Source, word: re.Pattern[str]) -> list[tuple[str, str]]:
    place = str(source.place).lower()
    return [(place[: found.start()], place[found.end() :]) for found in word.finditer(place)]


def assign_splits(sources: Sequence[Source]) -> dict[Source, tuple[str, PurePosixPath]]:
    """The split of each file that has one, and the folder whose split that is.

    A word inside a longer name, as in chats_dev.csv, counts only beside the same name with "train".
    """
    found: dict[Source, tuple[str, PurePosixPath]] = {}
    alike: dict[str, dict[Source, str]] = defaultdict(dict)
    whole: dict[tuple[str, PurePosixPath], Source] = {}
    for source in sources:
        place, stem = source.place, source.place.name.lower().partition(".")[0]
        folder = next((folder for folder in place.parents if folder.name.lower() in SPLIT_OF_NAME), None)
        if split := SPLIT_OF_NAME.get(_SHARD.sub("", stem)):
            found[source] = split, place.parent.parent if folder == place.parent else place.parent
            if place.stem.lower() in SPLIT_OF_NAME and whole.setdefault((split, place.parent), source) is not source:
                other = whole[split, place.parent]
                raise RejoinderError(f"Both {other.name} and {source.name} are the {split} split. Keep one.")
        elif folder is not None:
            found[source] = SPLIT_OF_NAME[folder.name.lower()], folder.parent
        elif words := _SPLIT_WORD.findall(place.name.lower()):
            alike[_SHARD.sub("", _SPLIT_WORD.sub("*", str(place).lower()))][source] = SPLIT_OF_NAME[words[-1]]
    for splits in alike.values():
        if "train" in splits.values() and len(set(splits.values())) > 1:
            found |= {source: (split, source.place.parent) for source, split in splits.items()}
    nothing_to_train_on = len(found) == len(sources) and all(split != "train" for split, _ in found.values())
    return {} if nothing_to_train_on else found
