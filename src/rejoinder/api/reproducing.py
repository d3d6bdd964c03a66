"""Reproducing the papers."""

import json
import os
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from rejoinder.api.data import CorpusSource, as_corpus
from rejoinder.corpus.batches import spread
from rejoinder.corpus.reading import Reading
from rejoinder.corpus.splits import Corpus
from rejoinder.corpus.summary import summary_lines
from rejoinder.errors import RejoinderError
from rejoinder.experiments.scales import EXPERIMENTS, SCALES
from rejoinder.experiments.workspace import EXPERIMENT_FOLDER, workspace
from rejoinder.extras import has_extra
from rejoinder.files import PathName
from rejoinder.progress import Reporter
from rejoinder.release import VERSION
from rejoinder.settings import MAX_SEED, check_choice, check_number
from rejoinder.training.ranks import Ranks


def reproduce(
    experiment: str,
    *,
    data: CorpusSource,
    out: PathName,
    budget: str = "cpu",
    ratings: PathName | Sequence[PathName] = (),
    tasks: Sequence[str] = (),
    judge: bool = True,
    steps: int | None = None,
    seed: int = 0,
    device: str = "auto",
    force: bool = False,
    quiet: bool = False,
    **reading: Unpack[Reading],
) -> dict[str, Any]:
    """Run a paper's experiment, "coherence" or "functions", in the folder `out`, and return its results.json.

    An interrupted one goes on. `ratings` are files for Table 1 of the former, and `tasks` the test tasks of the latter.
    `judge` adds lift and fluency where the extra "pretrained" is installed. `steps` replaces every model's minutes.
    """
    experiment, scale = (
        check_choice("experiment", experiment, EXPERIMENTS),
        SCALES[check_choice("budget", budget, [*SCALES])],
    )
    files = [Path(file) for file in ([ratings] if isinstance(ratings, str | os.PathLike) else ratings)]
    tasks = [tasks] if isinstance(tasks, str) else list(tasks)
    if tasks if experiment == "coherence" else files:
        raise RejoinderError("--ratings is for coherence, and --task for functions. Leave the other out.")
    if Ranks.launched().size > 1:
        raise RejoinderError("reproduce runs as one process. Start it without torchrun.")
    seed = check_number("seed", seed, 0, MAX_SEED, whole=True)
    steps = None if steps is None else check_number("steps", steps, 1, 10_000, whole=True)
    EXPERIMENT_FOLDER.check_destination(Path(out), force=True)
    corpus, reporter = as_corpus(data, reading), Reporter(quiet)
    corpus.check_trainable()
    reporter.note("\n".join(summary_lines(corpus.counts())))
    asked = {"experiment": experiment, "--budget": scale.name, "--task": tasks, "--steps": steps, "--seed": seed}
    identity = {**asked, "the corpus": corpus.fingerprint, "release": VERSION}
    if scale.pairs:
        corpus = Corpus.from_pairs(
            corpus.name, train=spread(corpus.train, scale.pairs), valid=corpus.valid, test=corpus.test
        )

    from rejoinder.evaluation.judges import choose_judge
    from rejoinder.evaluation.report.document import write_report
    from rejoinder.experiments.claims import claims_section
    from rejoinder.experiments.coherence import reproduce_coherence
    from rejoinder.experiments.functions import reproduce_functions
    from rejoinder.experiments.grades import read_graded
    from rejoinder.experiments.markdown import as_markdown
    from rejoinder.experiments.study import KeptJudge, Study
    from rejoinder.experiments.tasks import choose_tasks

    if experiment == "coherence":
        conduct = partial(reproduce_coherence, graded=list(map(read_graded, files)))
    else:
        conduct = partial(reproduce_functions, tasks=choose_tasks(corpus, tasks))
    replies = [pair.reply for pair in spread(corpus.train, 200)]
    chosen = choose_judge(replies, None, device) if judge and has_extra("pretrained") else None
    with workspace(Path(out), identity, force, device, reporter) as space:
        found = conduct(Study(corpus, scale, steps, seed, chosen and KeptJudge(chosen, space), space))
        cut = f", cut to {steps:,} steps a model" if steps else ""
        facts = {
            "Corpus": f"{corpus.name}, {len(corpus.train):,} training pairs",
            "Budget": f"{scale.name}{cut}; {space.minutes:.1f} minutes",
            "Judge": chosen.name if chosen else 'none, so there is no lift or fluency; it needs the extra "pretrained"',
            **found.facts,
        }
        results = {"experiment": experiment, "budget": scale.name, "seed": seed, "facts": facts}
        results |= {"claims": list(map(asdict, found.claims)), **found.figures}
        parts = [claims_section(found.claims), *found.sections]
        text = json.dumps(results, ensure_ascii=False, indent=1)
        space.publish("results.json", partial(Path.write_text, data=text, encoding="utf-8"))
        space.publish(
            "results.md", partial(Path.write_text, data=as_markdown(found.title, facts, parts), encoding="utf-8")
        )
        space.publish("report.html", partial(write_report, title=found.title, facts=facts, sections=parts, force=True))
    return json.loads(text)
