"""Running an ONNX graph on a given set of weights."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from rejoinder.cache import Arrays
from rejoinder.models.backbone import TASK_SHIFT

_FATAL_ONLY = 4  # any other error comes as an exception too


class Program(NamedTuple):
    graph: bytes  # an ONNX model, whose weights are external data
    weights: list[str]  # their names


def weight_named(weights: Mapping[str, Any], name: str) -> Any:
    """The graphs also take what only a taught function brings: a shift of the task, and an output table of its own."""
    if name in weights:
        return weights[name]
    if name == TASK_SHIFT:
        return np.zeros(weights["function.posts"].shape[1], dtype=np.float32)
    return weights[name.replace("embedding.output", "embedding.tokens")]


def with_task_shift(weights: Mapping[str, Any]) -> dict[str, Any]:
    """All that the graphs refer to."""
    return {TASK_SHIFT: weight_named(weights, TASK_SHIFT), **weights}


class Runner:
    """It computes on the thread that calls it, and threads may share it."""

    def __init__(self, program: Program, weights: Mapping[str, np.ndarray]) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()  # for a program that imported it before rejoinder
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _FATAL_ONLY
        # Each session would keep the memory of its largest run, and a plan for every shape of input.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        arrays = (np.ascontiguousarray(weight_named(weights, name)) for name in program.weights)
        self._values = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, arrays))
        options.add_external_initializers(program.weights, self._values)
        self._session = onnxruntime.InferenceSession(
            program.graph, options, ["CPUExecutionProvider"], enable_fallback=0
        )
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, inputs: Arrays) -> Arrays:
        return dict(zip(self._outputs, self._session.run(self._outputs, inputs), strict=True))
