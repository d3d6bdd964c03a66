"""Rows that share their post's memory. `posts` names each row's post, in ascending order."""

import numpy as np

from rejoinder.corpus.batches import Integers, places_in_groups


def posts_to_keep(posts: Integers, count: int) -> tuple[Integers | None, Integers]:
    """Those of `count` posts that have rows, and each row's place among them. None if a copy would save too little."""
    if 1 + np.count_nonzero(posts[1:] - posts[:-1]) > 0.75 * count:
        return None, posts
    return np.unique(posts, return_inverse=True)


def grid_cells(posts: Integers) -> tuple[int, Integers]:
    """The width of a rectangle with a line for each post, and each row's cell in it, counted along the lines."""
    places = places_in_groups(posts)
    width = int(places.max()) + 1
    return width, posts * width + places
