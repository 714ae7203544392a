"""A BERT-like encoder that gives one state for each word, or for a gap in a text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from textattack_disp.errors import InputError
from textattack_disp.models.runtime import batches_by_length, tokenizable

Span = tuple[int, int]

_WINDOW_TOKENS = 126
_MARGIN_TOKENS = 10
# A word's state is the mean of its first pieces; no more than fit in a window's margin.
_MAX_PIECES = 8
_GAP_CONTEXT_CHARACTERS = 400


@dataclass
class Window:
    """Token ids, and the token spans whose states are wanted."""

    ids: list[int]
    spans: list[Span] = field(default_factory=list)


class Encoder(nn.Module):
    def __init__(self, model: Any, tokenizer: Any) -> None:
        super().__init__()
        if not tokenizer.is_fast or None in (tokenizer.mask_token_id, tokenizer.cls_token_id, tokenizer.sep_token_id):
            raise InputError(f"{tokenizer.name_or_path} is not BERT-like: it needs a fast tokenizer with a mask token")
        self.model = model
        self.width: int = model.config.hidden_size
        self.mask_id: int = tokenizer.mask_token_id
        self._cls, self._sep, self._pad = tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id
        self._tokens_per_window = min(_WINDOW_TOKENS, model.config.max_position_embeddings - 4)
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()

    @property
    def device(self) -> torch.device:
        return torch.device(self.model.device)

    def pieces(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(tokenizable(text), add_special_tokens=False).ids)

    def first_piece(self, word: str) -> int:
        """The piece that the word starts with in the middle of a sentence."""
        return next(iter(self.pieces(f" {word}")), self._pad)

    def word_windows(self, text: str, words: Sequence[Span]) -> list[Window]:
        """Overlapping windows over the whole text. Their spans, in order, are the `words`' tokens."""
        encoding = self._tokenizer.encode(tokenizable(text), add_special_tokens=False)
        ids, offsets, size = encoding.ids, encoding.offsets, self._tokens_per_window
        starts, ends = [start for start, _ in offsets], [end for _, end in offsets]
        margin = min(_MARGIN_TOKENS, size // 4)
        windows: list[Window] = []
        origin = 0
        for start, end in words:
            first = min(bisect_right(ends, start), max(0, len(ids) - 1))
            last = min(max(bisect_left(starts, end), first + 1), first + min(_MAX_PIECES, margin))
            if not windows or min(last + margin, len(ids)) > origin + size:
                origin = max(0, first - margin) if len(ids) > size else 0
                windows.append(Window([self._cls, *ids[origin : origin + size], self._sep]))
            windows[-1].spans.append((first - origin + 1, last - origin + 1))
        return windows

    def gap_window(self, left: str, right: str) -> Window:
        """`left`, a mask and `right`; the one span is the mask."""
        side = (self._tokens_per_window - 1) // 2
        before = self.pieces(left[-_GAP_CONTEXT_CHARACTERS:].rstrip())[-side:]
        after = self.pieces(right[:_GAP_CONTEXT_CHARACTERS])[:side]
        return Window([self._cls, *before, self.mask_id, *after, self._sep], [(len(before) + 1, len(before) + 2)])

    def forward(self, windows: Sequence[Window]) -> Tensor:
        """One pass over one batch: the mean state of each span, in order."""
        longest = max(len(window.ids) for window in windows)
        ids = torch.tensor([window.ids + [self._pad] * (longest - len(window.ids)) for window in windows])
        attended = torch.arange(longest) < torch.tensor([[len(window.ids)] for window in windows])
        outputs = self.model.base_model(input_ids=ids.to(self.device), attention_mask=attended.long().to(self.device))
        tokens: list[int] = []
        bag_starts = []
        for row, window in enumerate(windows):
            for start, end in window.spans:
                bag_starts.append(len(tokens))
                tokens.extend(range(row * longest + start, row * longest + end))
        return nn.functional.embedding_bag(
            torch.tensor(tokens, device=self.device, dtype=torch.long),
            outputs.last_hidden_state.flatten(0, 1).float(),
            torch.tensor(bag_starts, device=self.device, dtype=torch.long),
            mode="mean",
        )

    def read(self, windows: Sequence[Window]) -> Iterator[tuple[list[int], Tensor]]:
        """Batch by batch, the numbers of some spans (counted over all windows) and their states."""
        firsts = [0]
        for window in windows:
            firsts.append(firsts[-1] + len(window.spans))
        for batch in batches_by_length([len(window.ids) for window in windows], self.device):
            rows = [row for index in batch for row in range(firsts[index], firsts[index + 1])]
            yield rows, self([windows[index] for index in batch])
