"""Running an ONNX graph on a given set of weights."""

import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rejoinder.models.exported.rounding import Arrays
from rejoinder.models.hardware import ROWS_WORTH_THREADS

# Official builds of ONNX Runtime report to Microsoft unless this is set before they start.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

_MOST_THREADS = 8
_FATAL_ONLY = 4  # any other error comes as an exception too


class Program(NamedTuple):
    graph: bytes  # an ONNX model, whose weights are external data
    weights: list[str]  # their names


def weight_named(weights: Mapping[str, Any], name: str) -> Any:
    """A tied model scores with its input table, unless a taught function brings an output table of its own."""
    return weights[name if name in weights else name.replace("embedding.output", "embedding.tokens")]


class Runner:
    """Threads may share it."""

    def __init__(self, program: Program, weights: Mapping[str, np.ndarray]) -> None:
        self._program = program
        self._values = [onnxruntime.OrtValue.ortvalue_from_numpy(weight_named(weights, n)) for n in program.weights]
        self._alone = self._session(1)
        self._outputs = [output.name for output in self._alone.get_outputs()]

    def __call__(self, inputs: Arrays, rows: int) -> Arrays:
        """`rows` says how much work it is."""
        session = self._alone if rows < ROWS_WORTH_THREADS else self._threaded
        return dict(zip(self._outputs, session.run(self._outputs, inputs), strict=True))

    @cached_property
    def _threaded(self) -> Any:
        return self._alone if (threads := _threads()) == 1 else self._session(threads)

    def _session(self, threads: int) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, _FATAL_ONLY
        # Each session would keep the memory of its largest run, and a plan for every shape of input.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        # Each session has its own threads, which must not spin while another works.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.add_external_initializers(self._program.weights, self._values)
        return onnxruntime.InferenceSession(self._program.graph, options, ["CPUExecutionProvider"], enable_fallback=0)


def _threads() -> int:
    """OMP_NUM_THREADS sets them, as it does for a model that is not exported."""
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(asked):
        return int(asked)
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, _MOST_THREADS)
