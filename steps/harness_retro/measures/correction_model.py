"""Two logistic regressions over hashed words. `benchmarks/corrections.py` trains them with the features given here."""

import math
from collections.abc import Iterable, Set
from functools import cache
from itertools import repeat
from operator import sub
from pathlib import Path
from zlib import crc32

import msgspec
from msgspec import Struct

WEIGHTS_FILE = Path(__file__).with_name("correction_model.msgpack")
# Weights are whole thousandths of the log-odds, so that a sum does not depend on the order of its terms.
UNIT = 1000
# Added to the number of a text's features, or each word of a very short prompt would count for too much.
_PADDING = 40

# By a feature's hash.
Weights = dict[int, int]


class Wording(Struct, frozen=True, gc=False):
    """The features of a prompt and of the agent's answer. With none, a model goes by the rules alone."""

    prompt: Set[int] = frozenset()
    answer: Set[int] = frozenset()


class Regression(Struct, frozen=True, array_like=True):
    bias: int
    prompt: Weights
    answer: Weights

    def log_odds(self, wording: Wording) -> float:
        return self.bias + _weigh(self.prompt, wording.prompt) + _weigh(self.answer, wording.answer)


class CorrectionModel(Struct, frozen=True, array_like=True):
    # Whether it is a correction at all, and what each of the rules' points adds to that.
    correction: Regression
    per_point: int
    # The log-odds that a score of 0 stands for.
    zero_score: int
    # Whether a correction is about how the agent works, and what each signal adds to that.
    process: Regression
    signals: Weights

    def points(self, wording: Wording) -> float:
        """What the wording says for a correction or against it, on the scale of the rules' weights."""
        return (self.correction.log_odds(wording) - self.zero_score) / self.per_point

    def probability_of_process(self, wording: Wording, signals: Iterable[str], points: float) -> float:
        """`points` are the rules' and the wording's together."""
        if_correction = self.process.log_odds(wording) + sum(map(self.signals.get, map(hash_of, signals), repeat(0)))
        return _probability(self.zero_score + self.per_point * points) * _probability(if_correction)


@cache
def shipped_model() -> CorrectionModel:
    return msgspec.msgpack.decode(WEIGHTS_FILE.read_bytes(), type=CorrectionModel)


@cache
def hash_of(word: str) -> int:
    """Of 29 bits, since Python reckons quickest with numbers below 2 ** 30."""
    return crc32(word.encode()) >> 3


def features(words: Iterable[str]) -> Set[int]:
    """Each word, and each pair of neighbours. A pair is the difference of its hashes, which saves hashing it."""
    single = list(map(hash_of, words))
    return {*single, *map(sub, single, single[1:])}


def value_of_each(found: Set[int]) -> float:
    """Smaller in a long text, so that it does not outweigh a short one."""
    return 1 / math.sqrt(len(found) + _PADDING)


def _weigh(weights: Weights, found: Set[int]) -> float:
    return sum(filter(None, map(weights.get, found))) * value_of_each(found)


def _probability(log_odds: float) -> float:
    """The logistic function, in a form that cannot overflow whatever weights the owner sets."""
    return (1 + math.tanh(log_odds / UNIT / 2)) / 2
