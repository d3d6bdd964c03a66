"""Zhang et al. 2018: ten models, an equal-updates control, the default recipe and people's replies."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from rejoinder.api.evaluating import held_out, replies_in_parts
from rejoinder.bot import Bot
from rejoinder.corpus.batches import spread
from rejoinder.corpus.pairs import Pair
from rejoinder.evaluation.comparison import Comparison, System, compare
from rejoinder.evaluation.report import sections
from rejoinder.evaluation.report.curves import curves_section
from rejoinder.experiments.claims import Claim, contrasts, verdict
from rejoinder.experiments.grades import Graded, cosines_by_grade
from rejoinder.experiments.published import default_config, zhang_config
from rejoinder.experiments.study import Findings, Study, side_by_side, updates
from rejoinder.training.reinforcement import steps_for_policy_updates

BASE, CONTROL, DEFAULT = "Seq2Seq-att", "control", "default"
PLAIN = {"Seq2Seq": "seq2seq", "RNN-encdec": "rnn-encdec"}
RIVALS = {"Back-MMI": "backward", "Adver-REGS": "adversarial"}
COHERENT = {"Co-cos": "cosine", "Co-bi": "bilinear", "Co-MP": "match-pyramid", "Co-dual": "dual"}
ROWS = [*PLAIN, BASE, "MMI", *RIVALS, *COHERENT, CONTROL, DEFAULT]

# Of the minutes. The others take as many updates as the first two, in about 0.27 and 0.27 of the minutes together.
_SHARES = {BASE: 0.27, "Co-dual": 0.09, DEFAULT: 0.1}
_DECODINGS = {"MMI": "mmi", DEFAULT: "best"}
_PAPERS_MEASURES = ("bleu", "perplexity", "distinct_1", "distinct_2", "lift")  # lift stands in for people's grades


def reproduce_coherence(study: Study, graded: list[Graded]) -> Findings:
    bots, corpus = _models(study), study.corpus
    split, pairs = held_out(corpus, None)
    pairs, base_first = spread(pairs, study.scale.posts), dict.fromkeys([BASE, *ROWS])  # differences are from the first
    systems = [_system(study, name, bots[name]) for name in base_first]
    comparison = compare(systems, corpus.train, pairs, study.scale.hit_posts, study.judge)
    places = {row.name: place for place, row in enumerate(comparison.rows)}
    rows = [comparison.rows[places[name]] for name in (*ROWS, "human")]
    replies = [(row.name, comparison.replies[places[row.name]]) for row in rows]
    grades, graded_claims, grade_figures = cosines_by_grade(graded, corpus.train)
    measures = sections.measures_section(rows[:-1], rows[-1:])
    counts = {
        "likelihood": updates(bots[BASE], "likelihood"),
        "reinforcement": updates(bots["Co-dual"], "reinforcement"),
    }
    facts = {
        "Measured on": f"{len(pairs):,} {split} pairs, and hits on up to {study.scale.hit_posts:,} training posts",
        "Updates": "{likelihood:,} of likelihood for each published model, then {reinforcement:,} for each reward "
        "and for the control".format_map(counts),
        "Decoding": "beam 5; MMI reranks a beam of 20; the default recipe drafts and ranks",
        **{
            f"Collapse of {name}": bot.model.summary["collapse"]
            for name, bot in bots.items()
            if "collapse" in bot.model.summary
        },
        "BLEU signature": rows[0].bleu_signature,
    }
    return Findings(
        "Reinforcing coherence (Zhang et al. 2018)",
        facts,
        [*_claims(comparison), *graded_claims],
        [
            measures._replace(title="Measures (Table 2)", note=measures.note.replace("the first row", BASE)),
            grades,
            curves_section([(name, bot.model.log) for name, bot in bots.items() if name != "MMI"]),
            sections.commonest_section(replies),
            sections.samples_section(comparison.posts, replies),
        ],
        {
            "updates": counts,
            "rows": list(map(asdict, rows)),
            "cosine_by_grade": grade_figures,
            "replies": side_by_side(comparison.posts, replies),
        },
    )


def _models(study: Study) -> dict[str, Bot]:
    """The slowest of each kind trains by the clock, and the rest take as many updates as it did."""
    corpus, config = study.corpus, zhang_config(study.corpus, study.scale)
    published: dict[str, Any] = {"corpus": corpus, "functions": "none"}
    base = study.trained(BASE, **published, config=config | {"preset": BASE}, **study.budget(_SHARES[BASE]))
    bots = {BASE: base, "MMI": base}
    for name, preset in PLAIN.items():
        steps = updates(base, "likelihood")
        bots[name] = study.trained(name, **published, config=config | {"preset": preset}, reward="none", steps=steps)
    bots["Co-dual"] = study.reinforced("Co-dual", base, reward="dual", **study.budget(_SHARES["Co-dual"]))
    count = updates(bots["Co-dual"], "reinforcement")
    for name, reward in (RIVALS | COHERENT).items():
        steps = steps_for_policy_updates(count) if reward == "adversarial" else count
        bots[name] = study.reinforced(name, base, reward=reward, steps=steps)
    tokens = math.ceil(base.model.settings.coherence.posts * base.model.summary["reply_tokens"])  # as many pairs, too
    bots[CONTROL] = study.reinforced(
        CONTROL, base, reward="none", steps=count, config={"training": {"batch_tokens": tokens}}
    )
    bots[DEFAULT] = study.trained(DEFAULT, corpus, config=default_config(study.scale), **study.budget(_SHARES[DEFAULT]))
    return {name: bots[name] for name in ROWS}


def _system(study: Study, name: str, bot: Bot) -> System:
    decoding = _DECODINGS.get(name, "beam")

    def answer(posts: Sequence[Pair], n: int) -> list[list[str]]:
        compute = partial(replies_in_parts, bot, posts, n, study.space.reporter, decoding=decoding)
        return study.space.once(f"replies of {name}, {n} a post", compute)

    return System(name, bot.model, answer)


def _claims(comparison: Comparison) -> list[Claim]:
    measured = {row.name: measures for row, measures in zip(comparison.rows, comparison.measures, strict=True)}
    contests = [
        ("Attention beats the two plain models", [BASE], list(PLAIN), _PAPERS_MEASURES),
        ("MMI beats Seq2Seq-att", ["MMI"], [BASE], [name for name in _PAPERS_MEASURES if name != "perplexity"]),
        ("Back-MMI and Adver-REGS beat Seq2Seq-att", list(RIVALS), [BASE], _PAPERS_MEASURES),
        ("The coherence models beat Seq2Seq-att", list(COHERENT), [BASE], _PAPERS_MEASURES),
        ("They beat the control, which the paper lacks", list(COHERENT), [CONTROL], _PAPERS_MEASURES),
        ("Co-dual beats Back-MMI and Adver-REGS", ["Co-dual"], list(RIVALS), _PAPERS_MEASURES),
        ("Co-dual beats the other coherence models", ["Co-dual"], list(COHERENT)[:-1], _PAPERS_MEASURES),
    ]
    count, base = len(comparison.posts), comparison.rows[0]
    claims = [
        found for claim, better, worse, by in contests for found in contrasts(claim, measured, better, worse, by, count)
    ]
    low, high = base.intervals["hit_rate"]
    rest = (low - 0.5, high - 0.5)
    claim = "Seq2Seq-att gives a reply that people gave less than half the time"
    return [*claims, Claim(claim, "hit_rate", base.measures["hit_rate"] - 0.5, rest, verdict(rest, -1))]
