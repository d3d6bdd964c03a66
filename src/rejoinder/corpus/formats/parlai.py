"""ParlAI's text format: an example a line, as fields of name:value between tabs."""

from rejoinder.corpus.conversations import digest
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.lines import read_lines
from rejoinder.corpus.pairs import Pair, clean
from rejoinder.errors import RejoinderError

_CONTEXT = ("your persona:", "partner's persona:")


def read_parlai(job: Job) -> Items:
    episode: list[Pair] = []
    for number, line in enumerate(read_lines(job.source), start=1):
        fields = {
            name.strip("\ufeff \n"): value for name, _, value in (part.partition(":") for part in line.split("\t"))
        }
        if "text" in fields or "labels" in fields:
            lines = _unescaped(fields.get("text", "")).split("\n")
            post = "\n".join(line for line in lines if not line.startswith(_CONTEXT)).replace("__SILENCE__", "")
            reply, *others = map(_unescaped, fields.get("labels", fields.get("eval_labels", "")).split("|"))
            episode.append(Pair(clean(post), reply, references=tuple(filter(None, others))))
        elif line.strip():
            raise RejoinderError(f'{job.source.name}, line {number}: no "text:" field. Mend or remove the line.')
        if fields.get("episode_done", "").strip().lower() in ("true", "1"):
            yield from _named(episode)
            episode = []
    yield from _named(episode)


def _unescaped(value: str) -> str:
    return clean(value.replace("\\t", "\t").replace("\\n", "\n").replace("__PIPE__", "|"))


def _named(episode: list[Pair]) -> list[Pair]:
    name = digest([text for pair in episode for text in pair[:2]]) if len(episode) > 1 else None
    return [pair._replace(conversation=name) for pair in episode]
