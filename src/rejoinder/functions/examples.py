"""What is offered to teach a function, read and checked."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from rejoinder.corpus.pairs import Pair, clean
from rejoinder.corpus.readers import Rows, read_posts, read_rows
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.splits import Corpus
from rejoinder.errors import RejoinderError
from rejoinder.files import PathName
from rejoinder.functions.inventory import Inventory
from rejoinder.settings import MAX_SEED, check_number

FEWEST_EXAMPLES = 2
MOST_STEPS = 10_000
_LONGEST_NAME = 200


class Lesson(NamedTuple):
    function: str
    examples: list[Pair]
    lent: Sequence[Pair]  # for their posts alone
    steps: int | None
    seed: int

    @classmethod
    def checked(
        cls,
        examples: Rows,
        function: str,
        data: PathName | Corpus | None,
        steps: int | None,
        seed: int,
        reading: Reading,
    ) -> Self:
        name, seed = _checked_name(function), check_number("seed", seed, 0, MAX_SEED, whole=True)
        steps = None if steps is None else check_number("steps", steps, 0, MOST_STEPS, whole=True)
        rows, source = read_rows(examples, reading)
        return cls(name, _usable(rows, name, source), _lent(data), steps, seed)


def _lent(data: PathName | Corpus | None) -> Sequence[Pair]:
    """A folder's test split is left unread, for `evaluate`."""
    if data is None or isinstance(data, Corpus):
        return data.train if data else []
    return [pair for pair in read_posts(Path(data)) if pair.post]


def _checked_name(function: object) -> str:
    name = clean(function) if isinstance(function, str) else ""
    if not name.strip(".。") or len(name) > _LONGEST_NAME or not name.isprintable():
        raise RejoinderError(
            f'A function needs a name of up to {_LONGEST_NAME} characters on one line, such as "apology".'
        )
    return name


def _usable(rows: Sequence[Pair], function: str, source: str) -> list[Pair]:
    """The different pairs with text on both sides. Where some are labelled with the function, only those."""
    pairs = [pair for pair in rows if pair.post and pair.reply]
    labels = Inventory.of([pair.reply_function for pair in pairs])
    members = labels.members(function)
    if len(labels) > 1 and not members:
        raise RejoinderError(
            f'{source}: the replies are labelled with {len(labels)} functions, and none is "{function}". '
            "Label its examples so, or give them alone."
        )
    if members and len(labels) > len(members):
        pairs = [pair for pair in pairs if labels.number(pair.reply_function) in members]
    pairs = list({(pair.post, pair.reply): pair for pair in pairs}.values())
    if len(pairs) < FEWEST_EXAMPLES:
        raise RejoinderError(
            f"{source}: too few usable pairs to teach a function ({len(pairs)}). Give at least {FEWEST_EXAMPLES} "
            "different ones, each with a post and a reply; sixteen are usually enough."
        )
    return pairs
