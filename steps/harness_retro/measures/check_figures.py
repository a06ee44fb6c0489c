"""What a metrics file keeps of each check: its figures, and what a later retro needs to judge a change."""

from collections.abc import Sequence

from msgspec import Struct

from harness_retro.checks.counts import CheckCount
from harness_retro.measures import catalogue
from harness_retro.measures.fingerprints import Fingerprints, fingerprint
from harness_retro.measures.metric import Per
from harness_retro.measures.variation import Exposure, PeriodSize, Variation, by_session, dispersions, period_sizes

_PREFIX = f"{catalogue.checks.path}."
# They do not change what is counted.
_WORDING = ("says", "source")


class CheckTraits(Struct, frozen=True):
    counting: Fingerprints
    units: dict[str, PeriodSize]
    dispersion: dict[str, float]


def broken_path(name: str) -> str:
    return f"{_PREFIX}{name}.broken"


def check_at(path: str) -> str | None:
    """The name of the check that a path of the metrics file leads into."""
    return path.removeprefix(_PREFIX).partition(".")[0] if path.startswith(_PREFIX) else None


def unit_of_check(path: str, per: Per | None, variation: Variation) -> tuple[Per | None, PeriodSize]:
    """What the value at a path is compared per, and how many of that the period had."""
    name = check_at(path)
    if name and path == broken_path(name) and f"chance/{name}" in variation.units:
        return "chance", variation.units[f"chance/{name}"]
    return per, variation.units.get(per or "", PeriodSize())


def traits_of(counts: Sequence[CheckCount], exposure: Exposure) -> CheckTraits:
    """Breaches are compared per chance. Those of a plain ban, which has no other chances, are compared per call."""
    traits = CheckTraits({}, {}, {})
    for it in counts:
        name = it.check.name
        per: Per = "chance" if it.check.has_kept_form else "call"
        own: Exposure = {per: it.chances if it.check.has_kept_form else exposure["call"]}
        rule = {key: value for key, value in it.check.written.items() if key not in _WORDING}
        traits.counting[f"checks.{name}"] = fingerprint(catalogue.checks.version, [rule])
        traits.dispersion.update(dispersions({broken_path(name): (per, by_session(it.breaches), 1.0)}, own))
        if per == "chance":
            traits.units[f"chance/{name}"] = period_sizes(own)["chance"]
    return traits
