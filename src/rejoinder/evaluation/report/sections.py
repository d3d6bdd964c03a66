"""The sections that show measures, attention and replies."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from rejoinder.corpus.batches import spread
from rejoinder.errors import RejoinderError
from rejoinder.evaluation.headings import ACCURACY, GROUPS, STAR, by_function, figure, measured
from rejoinder.evaluation.heat_map import task_attention
from rejoinder.evaluation.intervals import Interval, Row
from rejoinder.evaluation.report.document import Cell, HeatMap, Ranking, Sample, Section, Table
from rejoinder.models.model import Model

Replies = Sequence[tuple[str, Sequence[str]]]  # each system's name, and its reply to each post

_MOST_COLUMNS = 6
_COMMONEST = 10
_SAMPLES = 12
_BASELINES = {
    "human": "people's own replies",
    "commonest": "always the commonest reply",
    "echo": "repeats the post",
    "nearest": "looks up the nearest post",
}


def measures_section(rows: list[Row], baselines: Sequence[Row] = ()) -> Section:
    names = [Cell(row.name) for row in rows] + [Cell(row.name, _BASELINES.get(row.name, "")) for row in baselines]
    rows, tables = [*rows, *baselines], []
    for title, group in GROUPS.items():
        scales = {measure: _scale(rows, measure) for measure in measured(rows, group)}
        head = [Cell(title), *(Cell(group[measure].title, group[measure].meaning) for measure in scales)]
        body = [
            [name, *(_cell(row, measure, scale) for measure, scale in scales.items())]
            for name, row in zip(names, rows, strict=True)
            if measured([row], scales)
        ]
        if body:
            tables.append(Table(head, body))
    note = f"Each figure has its 95% interval, written and drawn on its column's scale. {STAR}"
    if measured([row for row in baselines if row.name == "human"], ["bleu"]):
        note += " People's replies have one reference fewer, so their BLEU does not compare with the rest."
    return Section("Measures", note, tables)


def functions_section(rows: list[Row]) -> Section:
    functions = by_function(rows)
    shown = [row for row in rows if measured([row], functions)]
    tables = []
    for start in range(0, len(shown), _MOST_COLUMNS):
        some = shown[start : start + _MOST_COLUMNS]
        body = [
            [Cell(functions[measure]), *(_cell(row, measure, (0, 1)) for row in some)]
            for measure in measured(some, functions)
        ]
        tables.append(Table([Cell("Function"), *(Cell(row.name) for row in some)], body))
    note = (
        "How often a reply has the function that was asked for. For people's replies, how often the judge finds the "
        "function that they are labelled with. * differs from the first model."
    )
    return Section("Accuracy by function", note, tables)


def attention_section(models: Sequence[tuple[str, Model]]) -> Section:
    maps = []
    for name, model in models:
        with suppress(RejoinderError):  # it has no tasks, or was exported without their embeddings
            tasks, _, shares = task_attention(model)
            maps.append(HeatMap(f"{name} (SML)" if model.structure else name, tasks, shares.tolist()))
    note = (
        "A task pairs a post's function with a reply's, and is written post>reply. Each row shows how much a task "
        "attends to each training task, in per cent. Only SML trains this attention: for other models it shows "
        "which tasks are alike."
    )
    return Section("Task heat map", note, maps)


def commonest_section(replies: Replies) -> Section:
    rankings = []
    for name, texts in replies:
        counts = Counter(texts)
        shares = [(text, count / len(texts)) for text, count in counts.most_common(_COMMONEST) if count > 1]
        rankings.append(Ranking(name, f"{len(counts):,} distinct among {len(texts):,}", shares))
    note = "Those given more than once, with their share of all replies. A large share marks a stock answer."
    return Section("Commonest replies", note, rankings)


def samples_section(posts: Sequence[str], replies: Replies) -> Section:
    places = spread(list({post: place for place, post in enumerate(posts)}.values()), _SAMPLES)
    samples = [Sample(posts[place], [(name, texts[place]) for name, texts in replies]) for place in places]
    return Section("Sample replies", "Posts taken at even steps through those measured. Nothing is edited.", samples)


def _scale(rows: list[Row], measure: str) -> Interval:
    """From zero, so that a small difference looks small."""
    values = [
        0,
        int(measure == ACCURACY),
        *(end for row in rows if measure in row.measures for end in row.intervals[measure]),
    ]
    return min(values), max(values)


def _cell(row: Row, measure: str, scale: Interval) -> Cell:
    if measure not in row.measures:
        return Cell("–")
    (low, high), (start, end) = row.intervals[measure], scale
    low, middle, high = ((value - start) / (end - start or 1) for value in (low, row.measures[measure], high))
    return Cell(*figure(row, measure), whisker=(low, middle, high))
