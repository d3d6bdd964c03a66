"""Writing an ONNX graph, one operator to a call. A value is its name."""

import json
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from rejoinder.cache import Arrays
from rejoinder.models.compiled.rounding import SCALE
from rejoinder.models.compiled.runtime import Program, weight_named, with_task_shift

FLOAT, INT32, INT64 = TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64

_OPSET, _IR_VERSION = 18, 8  # ONNX 1.13's
_LENGTH_BYTES = 8  # a safetensors file opens with the length of its JSON header

Shape = Sequence[int | str]


def placeholders(arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """ONNX's references to weights that a session is given when it starts."""
    return {name: _reference(array, location="memory") for name, array in with_task_shift(arrays).items()}


def external_weights(arrays: Arrays, file: bytes, file_name: str) -> dict[str, Any]:
    """ONNX's references to these arrays where they lie in a safetensors file, so that each is stored once."""
    start = _LENGTH_BYTES + int.from_bytes(file[:_LENGTH_BYTES], "little")
    header, tensors = json.loads(file[_LENGTH_BYTES:start]), {}
    for name, array in arrays.items():
        first, end = header[name]["data_offsets"]
        tensors[name] = _reference(array, location=file_name, offset=start + first, length=end - first)
    return tensors


def _reference(array: np.ndarray, **place: object) -> Any:
    kind = helper.np_dtype_to_tensor_dtype(array.dtype)
    tensor = TensorProto(data_type=kind, dims=array.shape, data_location=TensorProto.EXTERNAL)
    for key, value in place.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


class Graph:
    def __init__(self, name: str, weights: Mapping[str, Any]) -> None:
        """`weights` is from `placeholders` or `external_weights`."""
        self.weights, self._name, self._numbers = weights, name, count()
        self._nodes: list[Any] = []
        self._inputs: list[Any] = []
        self._constants: list[Any] = []
        self._used: dict[str, Any] = {}

    def input(self, name: str, kind: int, *shape: int | str) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input that is not a name is a constant."""
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, outputs: int, operator: str, *inputs: Any, **attributes: Any) -> list[str]:
        names = [self._new_name() for _ in range(outputs)]
        given = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, given, names, **attributes))
        return names

    def weight(self, name: str, rows: Any = None) -> str:
        """In float32, whole or just these rows. A runtime works out once whatever depends on no input."""
        values = self._stored(name, rows)
        if weight_named(self.weights, name).data_type != TensorProto.INT8:
            return values
        return self("Mul", self("Cast", values, to=FLOAT), self._stored(name + SCALE, rows))

    def linear(self, values: str, name: str) -> str:
        return self("MatMul", values, self("Transpose", self.weight(name)))

    def subgraph(self, inputs: int, body: Callable[..., list[str]]) -> Any:
        """For If and Scan: what `body` makes of so many float inputs. It may use any earlier value too."""
        outer, self._nodes = self._nodes, []
        names = [self._new_name() for _ in range(inputs)]
        ends = [[helper.make_tensor_value_info(name, FLOAT, None) for name in side] for side in (names, body(*names))]
        inner, self._nodes = self._nodes, outer
        return helper.make_graph(inner, self._new_name(), *ends)

    def program(self, outputs: Mapping[str, tuple[str, Shape]]) -> Program:
        self._nodes += [helper.make_node("Identity", [value], [name]) for name, (value, _) in outputs.items()]
        results = [helper.make_tensor_value_info(name, FLOAT, shape) for name, (_, shape) in outputs.items()]
        initializers = [*self._constants, *self._used.values()]
        graph = helper.make_graph(self._nodes, self._name, self._inputs, results, initializers)
        versions = {"opset_imports": [helper.make_opsetid("", _OPSET)], "ir_version": _IR_VERSION}
        model = helper.make_model(graph, producer_name="rejoinder", **versions)
        return Program(model.SerializeToString(), list(self._used))

    def _stored(self, name: str, rows: Any) -> str:
        self._used[name] = TensorProto(name=name)
        self._used[name].MergeFrom(weight_named(self.weights, name))
        return name if rows is None else self("Gather", name, rows)

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32 if array.dtype.kind == "f" else np.int64)
        self._constants.append(numpy_helper.from_array(array, self._new_name()))
        return self._constants[-1].name

    def _new_name(self) -> str:
        return f"v{next(self._numbers)}"
