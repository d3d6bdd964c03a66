"""The peer of versus_higher.py: the default reply model from stock modules, meta-trained through `higher`."""

import ctypes
import json
import statistics
import sys
import time
from pathlib import Path

import higher
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence


class Replier(nn.Module):
    def __init__(self, sizes: list[int], cutoffs: list[int], packed: bool) -> None:
        super().__init__()
        vocabulary, post_functions, reply_functions, words, encoder, decoder, task = sizes
        self.packed = packed
        self.embedding = nn.Embedding(vocabulary, words)
        self.post_part, self.reply_part = (
            nn.Embedding(1 + post_functions, task),
            nn.Embedding(1 + reply_functions, task),
        )
        self.encoder = nn.LSTM(words, encoder, batch_first=True)
        self.bridge, self.value = nn.Linear(encoder, 2 * decoder, bias=False), nn.Linear(encoder, words, bias=False)
        self.query = nn.Linear(decoder, encoder, bias=False)
        self.decoder = nn.LSTM(words + task, decoder, batch_first=True)
        self.readout = nn.Linear(decoder, words, bias=False)
        # The stock two-level softmax narrows its rare clusters, which makes it cheaper than rejoinder's.
        self.output = nn.AdaptiveLogSoftmaxWithLoss(words, vocabulary, cutoffs, div_value=1.2)

    def forward(self, batch: dict[str, list]) -> Tensor:
        (posts, post_lengths), (replies, reply_lengths) = padded(batch["posts"]), padded(batch["replies"])
        read = self.embedding(posts)
        memory = self.run(self.encoder, read, post_lengths, None)
        last = memory[torch.arange(len(posts)), post_lengths - 1]
        first = tuple(part[None].contiguous() for part in self.bridge(last).chunk(2, dim=1))
        words = self.embedding(nn.functional.pad(replies[:, :-1], (1, 0)))
        functions = torch.tensor(batch["functions"])
        task = (self.post_part(functions[0]) + self.reply_part(functions[1])).expand(*replies.shape, -1)
        states = self.run(self.decoder, torch.cat([words, task], dim=2), reply_lengths, first)
        padding = torch.arange(posts.size(1)) >= post_lengths[:, None]
        attention = (self.query(states) @ memory.mT).masked_fill(padding[:, None], -torch.inf).softmax(dim=2)
        real = torch.arange(replies.size(1)) < reply_lengths[:, None]
        features = self.readout(states[real]) + (words + attention @ (read + self.value(memory)))[real]
        return self.output(nn.functional.layer_norm(features, features.shape[1:]), replies[real]).loss

    def run(self, lstm: nn.LSTM, inputs: Tensor, lengths: Tensor, first: tuple | None) -> Tensor:
        if not self.packed:
            return lstm(inputs, first)[0]
        packed = pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(lstm(packed, first)[0], batch_first=True)[0]


def padded(sequences: list[list[int]]) -> tuple[Tensor, Tensor]:
    return pad_sequence(list(map(torch.tensor, sequences)), batch_first=True), torch.tensor(list(map(len, sequences)))


def seconds_a_step(job: dict, packed: bool, onednn: bool) -> float:
    model, times = Replier(job["sizes"], job["cutoffs"], packed), []
    parts = [model] if job["adapt_all"] else [model.decoder, model.readout, model.output, model.reply_part]
    inner = torch.optim.SGD([weight for part in parts for weight in part.parameters()], lr=0.1)
    outer = torch.optim.AdamW(model.parameters(), lr=1e-3, fused=True)
    for episodes in job["steps"]:
        started = time.perf_counter()
        outer.zero_grad()
        for support, query in episodes:
            with higher.innerloop_ctx(model, inner, copy_initial_weights=False) as (learner, descent):
                with torch.backends.mkldnn.flags(enabled=False):  # oneDNN's LSTM has no second derivative
                    descent.step(learner(support))
                with torch.backends.mkldnn.flags(enabled=onednn):
                    loss = learner(query) / len(episodes)
                loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        outer.step()
        times.append(time.perf_counter() - started)
    return statistics.fmean(times[job["warm_up"] :])


def main() -> None:
    for threshold, size in [(-1, 256 * 2**20), (-3, 32 * 2**20)]:  # glibc keeps freed memory, as it does for rejoinder
        ctypes.CDLL(None).mallopt(threshold, size)
    job = json.loads(Path(sys.argv[1]).read_text())
    forms = {"higher, packed": (True, False), "higher, padded with oneDNN": (False, True)}
    print(json.dumps({name: seconds_a_step(job, *form) for name, form in forms.items()}))


if __name__ == "__main__":
    main()
