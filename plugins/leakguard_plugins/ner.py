"""Names and places in free prose, from a token-classification model."""

import re
import threading
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from leakguard import hookimpl

DEFAULT_MODEL = "dslim/bert-base-NER"
_WINDOW_OVERLAP = 64
_WINDOWS_AT_ONCE = 8
_WORDS = re.compile(r"[^\W\d_]{2}")
_SURNAME = re.compile(r" [A-ZÀ-Þ][^\W\dA-Z_]{2,}(?![\w:])")

Span = tuple[int, int]


@hookimpl
def leakguard_detectors() -> dict[str, Callable[..., Callable[[str], list[Span]]]]:
    return {"ner": ner}


def ner(
    model: str = DEFAULT_MODEL, labels: list[str] | None = None, threshold: float = 0.5
) -> Callable[[str], list[Span]]:
    """`model` is a hub name or a folder. `labels` are the model's own, without `B-` and `I-`."""
    tagger = _tagger(model)
    wanted = labels or ["PER"]
    if unknown := sorted(set(wanted) - set(tagger.labels)):
        raise ValueError(f"{model} has no label {unknown[0]}; it has {', '.join(sorted(set(tagger.labels)))}")
    columns = [index for index, label in enumerate(tagger.labels) if label in wanted]

    def detect(text: str) -> list[Span]:
        if not _WORDS.search(text):
            return []
        return _joined(text, sorted({word for word, odds in tagger.words(text, columns) if odds >= threshold}))

    return detect


class _Tagger:
    def __init__(self, name: str) -> None:
        try:
            import torch
            from transformers import AutoModelForTokenClassification, AutoTokenizer
        except ImportError as error:
            raise ValueError(f"{error.name} is not installed; from the checkout, run: pip install '.[ner]'") from None
        self._torch = torch
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = AutoModelForTokenClassification.from_pretrained(name, use_safetensors=True).eval()
        config = self._model.config
        self.labels = [re.sub(r"^[BIELSU]-", "", config.id2label[index]) for index in range(config.num_labels)]
        # A fast tokenizer keeps its truncation settings in shared state.
        self._lock = threading.Lock()

    def words(self, text: str, columns: list[int]) -> Iterator[tuple[Span, float]]:
        """Each word's span, with the odds that its first piece has a wanted label. Windows overlap."""
        with self._lock:
            windows = self._tokenizer(
                text.encode("utf-8", "replace").decode(),
                max_length=min(512, self._tokenizer.model_max_length),
                stride=_WINDOW_OVERLAP,
                truncation=True,
                padding=True,
                return_overflowing_tokens=True,
                return_tensors="pt",
            )
        for first in range(0, len(windows.encodings), _WINDOWS_AT_ONCE):
            batch = {name: windows[name][first : first + _WINDOWS_AT_ONCE] for name in ("input_ids", "attention_mask")}
            with self._torch.inference_mode():
                odds = self._model(**batch).logits.softmax(-1)[..., columns].sum(-1).tolist()
            for window, row in zip(windows.encodings[first:], odds, strict=False):
                yield from _by_word(window, row)


def _by_word(window: Any, odds: list[float]) -> Iterator[tuple[Span, float]]:
    previous = None
    for word, chance in zip(window.word_ids, odds, strict=True):
        if word is not None and word != previous:
            yield window.word_to_chars(word), chance
        previous = word


def _joined(text: str, words: list[Span]) -> list[Span]:
    spans: list[Span] = []
    for start, end in words:
        if spans and text[spans[-1][1] : start] in ("", " "):
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    # Models often tag a first name and miss the unusual surname after it.
    ends = [surname.end() if (surname := _SURNAME.match(text, end)) else end for _, end in spans]
    return [(start, end) for (start, _), end in zip(spans, ends, strict=True) if _WORDS.search(text, start, end)]


_tagger = cache(_Tagger)
