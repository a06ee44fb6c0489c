"""A fingerprint of how each metric was counted, so that a comparison can tell when two were counted differently."""

import hashlib
import json
from collections.abc import Iterable, Mapping

from harness_retro.core.settings import Settings
from harness_retro.measures import catalogue

# By a metric's path less `metrics.`, or by the group that stands for all its metrics, such as `tokens`.
Fingerprints = dict[str, str]


def metric_fingerprints(settings: Settings, code_paths: Iterable[str]) -> Fingerprints:
    """A group has the fingerprint of its first metric. Another metric is listed only if its own differs."""
    known = Settings(settings.tree | {"code_paths": list(code_paths)})
    found = Fingerprints()
    for metric in catalogue.CATALOGUE.by_path.values():
        if metric.path.startswith("metrics.") and metric is not catalogue.repeats:
            own = fingerprint(metric.version, [known.get(name, object) for name in metric.shaped_by])
            own_key, group = _keys(metric.path)
            if found.setdefault(group, own) != own:
                found[own_key] = own
    return found


def fingerprint(version: int, settings: list[object]) -> str:
    digest = hashlib.sha256(json.dumps(list(map(_in_order, settings)), sort_keys=True).encode())
    return f"{version}-{digest.hexdigest()[:8]}" if settings else str(version)


def fingerprint_at(fingerprints: Mapping[str, str], path: str) -> str | None:
    return next(filter(None, map(fingerprints.get, _keys(path))), None) if path.startswith("metrics.") else None


def key_of_rule(rule: str) -> str:
    """Where the fingerprint of a rule's own cases stands."""
    return f"repeats.{rule}"


def _keys(path: str) -> tuple[str, str]:
    """The metric's own key, and its group's."""
    if (finding := path.removeprefix(f"{catalogue.repeats.path}.")) != path:
        return key_of_rule(finding.partition("/")[0]), "repeats"
    names = path.split(".")[1:3]
    return ".".join(names), names[0]


def _in_order(value: object) -> object:
    """The order of a list of words changes no count."""
    if isinstance(value, dict):
        return {key: _in_order(item) for key, item in value.items()}
    return sorted(value) if isinstance(value, list) else value
