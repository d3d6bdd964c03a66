"""The report of `evaluate`."""

from dataclasses import replace

from rejoinder.evaluation.comparison import Comparison
from rejoinder.evaluation.report import sections
from rejoinder.evaluation.report.curves import curves_section
from rejoinder.evaluation.report.document import Section
from rejoinder.files import short_names


def comparison_sections(comparison: Comparison) -> list[Section]:
    systems, count = comparison.systems, len(comparison.systems)
    names = short_names([system.name for system in systems])  # its reader has no use for the writer's folders
    rows = [replace(row, name=name) for row, name in zip(comparison.rows, names, strict=False)]
    models = [(name, system.model) for name, system in zip(names, systems, strict=True)]
    baselines = comparison.rows[count:]
    replies = list(zip([*names, baselines[0].name], comparison.replies, strict=False))
    return [
        sections.measures_section(rows, baselines),
        curves_section([(name, model.log) for name, model in models]),
        sections.functions_section([*rows, *baselines]),
        sections.attention_section(models),
        sections.commonest_section(replies),
        sections.samples_section(comparison.posts, replies),
    ]
