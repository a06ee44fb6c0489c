"""List prices of tokens, from the data that the genai-prices library was released with. Nothing is fetched."""

import os
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct

from harness_retro.core.memo import Memo
from harness_retro.transcripts.events import NONE
from harness_retro.transcripts.notes import TurnSum


class Rates(Struct, frozen=True, array_like=True):
    """Dollars a token."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    hour_cache_write: float


def priced_name(turns: TurnSum) -> str:
    """The model. Fast mode has other prices, so it is named apart, as ccusage names it."""
    return f"{turns.model or NONE}{'-fast' if turns.is_fast else ''}"


class Prices:
    """Loading the library takes a third of a second, so the rates that it gave are kept in a file."""

    def __init__(self, path: Path) -> None:
        library = find_spec("genai_prices")
        # Its file's time stands for its version, which would take long to ask for.
        installed = library and library.origin and os.stat(library.origin).st_ctime_ns
        self._path = path
        self._memo: Memo[Rates | None] = Memo(path, Rates | None, __name__, installed)
        self._rates, self._has_new = self._memo.read(), False

    def dollars_by_model(self, sums: Iterable[TurnSum]) -> dict[str, float | None]:
        """None for a model that has no price."""
        dollars: dict[str, float | None] = {}
        for it in sums:
            name, rates = priced_name(it), self._rates_of(it)
            hour = min(it.hour_cache_write, it.cache_write)
            if rates:
                dollars[name] = (dollars.get(name) or 0) + (
                    it.input * rates.input
                    + it.output * rates.output
                    + it.cache_read * rates.cache_read
                    + (it.cache_write - hour) * rates.cache_write
                    + hour * rates.hour_cache_write
                )
            elif it.input or it.output or it.cache_read or it.cache_write:
                dollars[name] = None
        return dollars

    def _rates_of(self, turns: TurnSum) -> Rates | None:
        key = f"{turns.context_above} {turns.is_fast} {turns.model}".encode()
        if key not in self._rates:
            self._rates[key], self._has_new = _look_up(turns.model, turns.is_fast, turns.context_above + 1), True
        return self._rates[key]

    def save(self) -> None:
        # Another run may be writing the same file, and to lose it only costs time.
        with suppress(OSError):
            if self._has_new:
                self._memo.write(self._rates)
                self._path.chmod(0o600)


def _look_up(model: str, is_fast: bool, context: int) -> Rates | None:
    from genai_prices import Usage, calc_price

    def dollars(speed: str = "fast" if is_fast else "standard", **tokens: int) -> float:
        usage = Usage(input_tokens=context, **tokens)
        priced = calc_price(usage, model, provider_id=_provider_of(model), price_context={"speed": speed})
        return float(priced.total_price)

    try:
        for_input = dollars()
        # Where the library has no price for fast mode, it would give the standard one.
        if not for_input or (is_fast and for_input == dollars("standard")):
            return None
        return Rates(
            input=for_input / context,
            output=(dollars(output_tokens=10**6) - for_input) / 10**6,
            cache_read=dollars(cache_read_tokens=context) / context,
            cache_write=dollars(cache_write_tokens=context) / context,
            hour_cache_write=dollars(cache_write_tokens=context, cache_write_1h_tokens=context) / context,
        )
    except LookupError:
        return None


def _provider_of(model: str) -> str | None:
    """None leaves the choice to the library, which knows a model's maker by its name."""
    if "anthropic." in model:
        return "aws"
    if "/" in model:
        return "openrouter"
    # The library would choose the maker's prices for China.
    return "zai" if model.lower().startswith("glm-") else None
