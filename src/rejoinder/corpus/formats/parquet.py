"""Parquet, a batch of rows at a time."""

import io
from collections.abc import Iterator
from typing import Any

from rejoinder.corpus.formats.columns import locate, missing, plain
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.formats.nested import NESTED
from rejoinder.corpus.formats.records import read_records
from rejoinder.corpus.formats.rows import Layout, read_table
from rejoinder.corpus.sources import MAX_RECORD, Unrecognised, too_long
from rejoinder.errors import RejoinderError

_BATCH = 2048  # rows
_BATCH_BYTES = 2**26


def read_parquet(job: Job) -> Items:
    import pyarrow
    import pyarrow.parquet

    name = job.source.name
    with job.source.seekable() as stream:
        try:
            packed = stream.seek(0, io.SEEK_END)
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            names = file.schema_arrow.names
            if any(pyarrow.types.is_nested(field.type) and plain(field.name) in NESTED for field in file.schema_arrow):
                records = (dict(zip(names, row, strict=True)) for row in _rows(file, names, name, packed))
                yield from read_records(job, enumerate(records, start=1), "row")
                return
            if (places := locate(names, job.reading, job.needed)) is None:
                raise Unrecognised(f"{name}: {missing('columns', names, job.reading, job.needed)}")
            used = sorted({*places.values(), *(_text_columns(file.schema_arrow) if "text" in places else ())})
            layout = Layout([names[n] for n in used], {field: used.index(place) for field, place in places.items()})
            yield from read_table(job, layout, _rows(file, layout.header, name, packed))
        except (pyarrow.ArrowException, UnicodeError) as error:
            raise RejoinderError(f"{name} is not a whole Parquet file: {error}") from error
        except RejoinderError as error:
            if str(error).startswith(name):
                raise
            raise RejoinderError(f"{name}: {error}") from error


def _text_columns(schema: Any) -> list[int]:
    """In a log, any of them may hold the roles."""
    from pyarrow.types import is_nested

    flat = [(place, field) for place, field in enumerate(schema) if not is_nested(field.type)]
    return [place for place, field in flat if "string" in str(field.type) and schema.names.count(field.name) == 1]


def _rows(file: Any, columns: list[str], name: str, packed: int) -> Iterator[Any]:
    for number in range(file.num_row_groups):
        group, where = file.metadata.row_group(number), f"{name}, row group {number + 1}"
        size, count = max(1, group.total_byte_size), max(1, group.num_rows)
        if size > MAX_RECORD * count:  # known before anything is unpacked
            raise too_long(where)
        # One huge text that many rows share packs very well, and a batch would hold it once for each.
        row_size = size if size > 100 * packed else 1 + size // count
        for batch in file.iter_batches(
            max(1, min(_BATCH_BYTES // row_size, _BATCH)), [number], columns, use_threads=False
        ):
            if batch.nbytes > MAX_RECORD and any(batch.slice(row, 1).nbytes > MAX_RECORD for row in range(len(batch))):
                raise too_long(where)
            yield from zip(*map(_values, batch.columns), strict=True)


def _values(column: Any) -> list[Any]:
    import pyarrow

    # Python's own times have no nanoseconds.
    return (column.cast(pyarrow.string()) if pyarrow.types.is_timestamp(column.type) else column).to_pylist()
