import json

import numpy as np
import pytest
from conftest import THINGS, toy_records, write_jsonl
from scipy import stats

import rejoinder
from rejoinder import Pair, RejoinderError
from rejoinder.corpus.splits import Corpus
from rejoinder.evaluation.hits import WordMeans
from rejoinder.evaluation.intervals import bootstrap
from rejoinder.evaluation.measures import mean
from rejoinder.evaluation.report.document import Cell, Sample, Section, Table
from rejoinder.experiments import workspace
from rejoinder.experiments.claims import contrasts
from rejoinder.experiments.coherence import ROWS
from rejoinder.experiments.few_shot import Trials
from rejoinder.experiments.function_tables import curve_claims
from rejoinder.experiments.grades import cosines_by_grade, read_graded
from rejoinder.experiments.markdown import as_markdown
from rejoinder.experiments.published import gao_config, merged, zhang_config
from rejoinder.experiments.scales import SCALES
from rejoinder.experiments.study import KeptJudge, updates
from rejoinder.experiments.task_measures import over_draws
from rejoinder.experiments.tasks import choose_tasks
from rejoinder.progress import Reporter

FEW = {"budget": "quick", "steps": 2, "judge": False, "quiet": True}


@pytest.fixture(scope="module")
def ratings(tmp_path_factory):
    """Test input: a reply that names its post's thing gets a high grade."""
    path = tmp_path_factory.mktemp("ratings") / "graded.csv"
    rows = [f"I like {a}.;Why {b}?;{'4,6' if a == b else 2}" for a in THINGS for b in (a, "golf", "tea")]
    path.write_text("\n".join(["Post;Reply;Rating", *rows, "Why tea?;why tea;1"]))
    return path


def test_coherence_has_every_row_at_equal_updates_and_resumes(corpus_file, ratings, tmp_path, monkeypatch):
    def run(**changes):
        return rejoinder.reproduce("coherence", data=corpus_file, out=tmp_path, ratings=ratings, **FEW | changes)

    timed, done = workspace.Workspace._timed, []

    def stopping(space, name, compute):
        done.append(name)
        if len(done) in (5, 20):
            raise KeyboardInterrupt
        return timed(space, name, compute)

    monkeypatch.setattr(workspace.Workspace, "_timed", stopping)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            run()
    results = run()
    assert len(done) == len(set(done)) + 2  # only what was interrupted is begun twice
    assert results == json.loads((tmp_path / "results.json").read_text())
    assert [row["name"] for row in results["rows"]] == [*ROWS, "human"] and len(ROWS) == 12
    assert all(
        {"bleu", "perplexity", "distinct_2", "hit_rate"} <= row["intervals"].keys() for row in results["rows"][:-1]
    )
    models = {name: rejoinder.load(tmp_path / "models" / name) for name in ROWS if name != "MMI"}
    assert [models[name].model.settings.model.context for name in ROWS[:3]] == ["first", "every", "additive"]
    assert updates(models["control"], "control") == updates(models["Co-MP"], "reinforcement") == 2
    assert results["cosine_by_grade"][0]["counts"] == {"1": 0, "2": 22, "3": 0, "4": 0, "5": 14}
    for name in ("results.md", "report.html"):
        assert all(text in (tmp_path / name).read_text() for text in (*ROWS, "Table 1", results["replies"][0]["post"]))
    with pytest.raises(RejoinderError, match="differs from this one in: --seed"):
        run(seed=1)


def test_functions_tries_every_method_on_a_task_that_training_lacks(corpus_file, tmp_path, monkeypatch):
    monkeypatch.setattr(Trials, "rate", lambda _, bot: len(bot.name) / 100)
    results = rejoinder.reproduce("functions", data=corpus_file, out=tmp_path, tasks=["statement>Exclamation"], **FEW)
    assert results["tasks"]["test"] == ["statement>exclamation"]
    assert list(results["rates"].values()) == [0.03, 0.13, 0.12, 0.12, 0.12]  # the ablations have SML's
    names = [row["name"] for row in results["rows"]["statement>exclamation"]]
    assert names == ["MTL", "MTL+FT", "MAML", "SML", "SML without attention", "SML without gate", "human"]
    assert results["rows"]["mean of the tasks"][-1]["measures"]["function_accuracy"] == 1
    assert list(results["by_examples"]["SML"]) == ["0", "4", "16", "all"]
    models = {name: rejoinder.load(tmp_path / "models" / name) for name in names[:-1]}
    assert ["exclamation" in bot.functions for bot in models.values()] == [False] + [True] * 5
    assert [sorted(bot.model.structure) for bot in models.values()][-2:] == [["gate", "gate_bias"], ["fuse", "mix"]]
    assert all(text in (tmp_path / "results.md").read_text() for text in ("stand in for", "Task heat map"))


def test_tasks_are_chosen_by_frequency_and_bring_new_functions():
    sizes = {f"p{n}>common": 300 - n for n in range(11)} | {f"p0>rare{n}": 100 - n for n in range(9)} | {"p0>x": 3}
    splits = {
        split: [
            Pair(f"{split} {n}", f"{task} {n}", *task.split(">"))
            for task, size in sizes.items()
            for n in range(size // share)
        ]
        for split, share in (("train", 1), ("valid", 3), ("test", 3))
    }
    corpus = Corpus.from_pairs("chats", **splits)
    tasks = choose_tasks(corpus, [])
    assert (tasks.training, tasks.test, tasks.validation) == tuple(
        list(sizes)[a:b] for a, b in [(0, 9), (11, 16), (16, 20)]
    )
    assert {pair.reply_function for pair in tasks.corpus("").train} == {"common"}
    assert "p0>common" not in choose_tasks(corpus, ["p0>common"]).training
    with pytest.raises(RejoinderError, match='too few pairs of the task "p0>x"'):
        choose_tasks(corpus, ["p0>x"])


@pytest.mark.parametrize(("config", "method"), [(zhang_config, "mle"), (gao_config, "sml")])
def test_the_paper_settings_train(tmp_path, config, method):
    records = [
        record | {"post": "你好吗" + record["post"][-3:], "reply": "我很好啊" * 3} for record in toy_records()[:120]
    ]
    corpus = Corpus.read([write_jsonl(tmp_path / "a.jsonl", records)])
    small = merged(config(corpus, SCALES["paper"]), {"model": {"embedding": 8, "encoder": 8, "decoder": 8}})
    model = rejoinder.train(corpus, steps=2, method=method, reward="none", config=small, quiet=True).model
    assert model.settings.training.optimizer == "sgd" and max(map(len, model.codec.tokenizer.texts)) == 1


def test_a_verdict_follows_the_interval_and_the_measures_direction():
    noise = np.random.default_rng(0).normal(size=(2, 200))
    measured = {
        "a": {"bleu": mean(noise[0] + 1), "perplexity": mean(noise[0] + 1), "lift": mean(noise[0]), "fluency": None},
        "b": {"bleu": mean(noise[1]), "perplexity": mean(noise[1]), "lift": mean(noise[0][::-1])},
    }
    claims = contrasts("a wins", measured, ["a"], ["b"], ["bleu", "perplexity", "lift", "fluency"], 200)
    assert [claim.verdict for claim in claims] == ["held", "not held", "within noise"]
    assert claims[0].interval == pytest.approx(stats.ttest_rel(noise[0] + 1, noise[1]).confidence_interval(), abs=0.03)
    curves = {name: {"16": {"accuracy": list(values[:5])}} for name, values in zip("ab", noise, strict=True)}
    (claim,) = curve_claims([("a wins", "a", "b")], curves, 16)
    assert claim.interval == pytest.approx(stats.ttest_rel(*noise[:, :5]).confidence_interval())


def test_the_interval_of_several_teachings_covers_their_luck():
    teachings = [mean([value] * 50) for value in (0.2, 0.9, 1.0, 0.9)]  # no luck is in the posts
    (row,) = bootstrap([("", {"accuracy": over_draws(teachings)})], 50)
    low, high = row.intervals["accuracy"]
    assert row.measures["accuracy"] == 0.75 and low < 0.5 and high > 0.9


def test_table_1_is_the_mean_cosine_of_each_grade(ratings):
    pairs = [Pair(**record) for record in toy_records()]
    graded, means = read_graded(ratings), WordMeans(pairs)
    _, (claim,), (figures,) = cosines_by_grade([graded], pairs)
    cosines = np.array([means([pair.post])[0] @ means([pair.reply])[0] for pair in graded.pairs[:-1]])
    assert figures["measures"]["5"] == pytest.approx(cosines[np.array(graded.ratings[:-1]) > 4].mean(), abs=1e-5)
    assert claim.difference == pytest.approx(stats.spearmanr(cosines, graded.ratings[:-1]).statistic, abs=0.01)


def test_a_missing_file_of_ratings_is_the_users_mistake(tmp_path):
    with pytest.raises(RejoinderError, match="no such file"):
        read_graded(tmp_path / "absent.csv")


def test_kept_verdicts_are_the_judges_own_and_are_not_asked_for_twice(tmp_path, monkeypatch):
    monkeypatch.setattr("rejoinder.experiments.study._CASES_AT_ONCE", 2)
    asked, cases = [], [("b", "x", "yy"), ("a", "x", "y"), ("b", "x", "yy"), ("c", "x", "yyy")]

    def judge(cases):
        asked.extend(cases)
        return {"lift": np.array([len(reply) for *_, reply in cases])}

    judge.name = "length"
    kept = KeptJudge(judge, workspace.Workspace(tmp_path, "cpu", Reporter(quiet=True)))
    assert kept(cases)["lift"].tolist() == kept(cases)["lift"].tolist() == [2, 1, 2, 3] and len(asked) == 3
    assert kept([(post, other, reply * 2) for post, other, reply in cases])["lift"].tolist() == [4, 2, 4, 6]


def test_users_text_stays_text_in_markdown():
    blocks = [Table([Cell("a|b")], [[Cell("1", "2", True)]]), Sample("<b>\n# x", [("m", "[a](http://b)")])]
    lines = as_markdown("T", {}, [Section("S", "", blocks)]).splitlines()
    assert {r"| a\|b |", r"| 1\* (2) |", r"| Post | \<b\> # x |", r"| m | \[a\](http\://b) |"} <= set(lines)


@pytest.mark.parametrize(
    ("experiment", "options", "message"),
    [
        ("both", {}, "Choose from coherence, functions"),
        ("functions", {"budget": "long"}, "Choose from quick"),
        ("coherence", {"tasks": ["a>b"]}, "--task for functions"),
        ("functions", {"tasks": ["a>b"]}, 'task "a>b"'),
    ],
)
def test_a_mistake_is_refused_and_leaves_nothing(corpus_file, tmp_path, experiment, options, message):
    with pytest.raises(RejoinderError, match=message):
        rejoinder.reproduce(experiment, data=corpus_file, out=tmp_path / "out", **FEW | options)
    assert not list(tmp_path.iterdir())
