"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator
from typing import Any

from rejoinder.corpus.formats.columns import locate, missing, plain
from rejoinder.corpus.formats.job import Items, Job
from rejoinder.corpus.formats.records import NESTED, read_records
from rejoinder.corpus.formats.rows import Layout, read_table
from rejoinder.corpus.sources import MAX_RECORD, Unrecognised, too_long
from rejoinder.errors import RejoinderError

_BATCH = 2048


def read_parquet(job: Job) -> Items:
    import pyarrow
    import pyarrow.parquet

    name = job.source.name
    with job.source.seekable() as stream:
        try:
            file = pyarrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
            names = file.schema_arrow.names
            if any(pyarrow.types.is_nested(field.type) and plain(field.name) in NESTED for field in file.schema_arrow):
                records = (dict(zip(names, row, strict=True)) for row in _rows(file, names, name))
                yield from read_records(job, enumerate(records, start=1), "row")
                job.format = "parquet"
                return
            if (places := locate(names, job.reading, job.needed)) is None:
                raise Unrecognised(f"{name}: {missing('columns', names, job.reading, job.needed)}")
            used = sorted(set(places.values()))
            layout = Layout([names[n] for n in used], {field: used.index(place) for field, place in places.items()})
            yield from read_table(job, layout, _rows(file, layout.header, name))
        except (pyarrow.ArrowException, UnicodeError) as error:
            raise RejoinderError(f"{name} is not a whole Parquet file: {error}") from error
        except RejoinderError as error:
            if str(error).startswith(name):
                raise
            raise RejoinderError(f"{name}: {error}") from error


def _rows(file: Any, columns: list[str], name: str) -> Iterator[Any]:
    import pyarrow

    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        chunks = [group.column(place) for place in range(group.num_columns)]
        chunks = [chunk for chunk in chunks if chunk.path_in_schema.partition(".")[0] in columns]
        size, packed = (sum(getattr(c, f"total_{kind}compressed_size") for c in chunks) for kind in ("un", ""))
        if size > MAX_RECORD * max(1, group.num_rows):  # known before anything is unpacked
            raise too_long(f"{name}, row group {number + 1}")
        # One huge text that many rows share packs very well, and a batch would hold it once for each.
        batch_size = max(1, 2**27 // size) if size > max(2**16, 100 * packed) else _BATCH
        for batch in file.iter_batches(min(batch_size, _BATCH), [number], columns, use_threads=False):
            if batch.nbytes > MAX_RECORD and any(batch.slice(row, 1).nbytes > MAX_RECORD for row in range(len(batch))):
                raise too_long(f"{name}, row group {number + 1}")
            # Python's own times have no nanoseconds.
            yield from zip(
                *(
                    (column.cast(pyarrow.string()) if pyarrow.types.is_timestamp(column.type) else column).to_pylist()
                    for column in batch.columns
                ),
                strict=True,
            )
