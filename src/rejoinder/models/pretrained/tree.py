"""Texts as a tree of tokens, so that what several begin with is read once."""

from collections.abc import Iterable

import numpy as np

from rejoinder.corpus.batches import Integers

ROOT = -1


class Tree:
    """Nodes are numbered as they come, and none is ever changed or removed."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.tasks: list[int] = []  # a token that is read with another task is another node
        self.parents: list[int] = []
        self._unread: dict[tuple[int, int, int], int] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    def grow(self, node: int, tokens: Iterable[int], task: int = 0) -> list[int]:
        """The nodes of these tokens, as they follow `node`."""
        nodes = []
        for token in tokens:
            parent, node = node, self._unread.setdefault((node, token, task), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.tasks.append(task)
                self.parents.append(parent)
            nodes.append(node)
        return nodes

    def take_unread(self) -> int:
        """The first of the nodes that came since the last call."""
        first, self._unread = len(self) - len(self._unread), {}
        return first

    def paths(self, nodes: Integers) -> Integers:
        """(nodes, deepest): each node, then its ancestors from the nearest, then ROOT as padding."""
        parents, columns = np.array([*self.parents, ROOT]), [nodes]
        while (above := parents[columns[-1]]).max() > ROOT:
            columns.append(above)
        return np.column_stack(columns)
