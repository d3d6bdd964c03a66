"""Co-MP: MatchPyramid (Pang et al. 2016). Word-by-word similarities, a convolution, dynamic pooling and an MLP."""

import torch
from torch import Tensor, nn

from rejoinder.coherence.matcher import Matcher
from rejoinder.corpus.batches import Batch

BINS = 3  # on each side, after pooling
_CHANNELS = 8
_HIDDEN = 32


class MatchPyramid(Matcher):
    def __init__(self, vectors: Tensor) -> None:
        super().__init__(vectors)
        self.similarity = nn.Parameter(3 * torch.eye(vectors.size(1)))
        self.convolution = nn.Conv2d(1, _CHANNELS, 3, padding=1)
        self.mlp = nn.Sequential(nn.Linear(_CHANNELS * BINS**2, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1))

    def forward(self, batch: Batch, columns: Tensor) -> Tensor:
        (posts, heights), (replies, widths) = self.padded(batch.posts), self.padded(batch.replies)
        # Padding has zero similarity, just like the border that the convolution adds around a text with none.
        matrices = torch.einsum("psd,pmtd->pmst", posts @ self.similarity, replies[columns]).flatten(0, 1)
        maps = self.convolution(matrices[:, None].contiguous(memory_format=torch.channels_last)).permute(0, 2, 3, 1)
        rows = _pooled(maps, heights.repeat_interleave(columns.size(1)))
        cells = _pooled(rows.transpose(1, 2), widths[columns.flatten()])  # (pairs, reply bins, post bins, channels)
        return self.mlp(cells.relu().flatten(1)).view(columns.shape)


def _pooled(values: Tensor, lengths: Tensor) -> Tensor:
    """(N, longest, ...) -> (N, BINS, ...): the maximum of each of BINS equal parts of a row's own length."""
    bins = torch.arange(BINS)
    starts, ends = lengths[:, None] * bins // BINS, -(-lengths[:, None] * (bins + 1) // BINS)
    places = torch.minimum(starts[..., None] + torch.arange(int((ends - starts).max())), ends[..., None] - 1)
    flat = (places + values.size(1) * torch.arange(len(values))[:, None, None]).flatten()
    return values.flatten(0, 1).index_select(0, flat).unflatten(0, places.shape).max(dim=2).values
