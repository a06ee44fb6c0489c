"""How a call ended, in the words of `search --json` and `try --json`, which are public."""

from harness_retro.transcripts.interpreting import ByClassifier, ByHook, ByOwner, ByRule, CalledOff
from harness_retro.transcripts.log import Ending

ENDINGS = {
    Ending.UNANSWERED: "unanswered",
    Ending.SUCCESS: "ok",
    Ending.ERROR: "failed",
    Ending.HIDDEN_ERROR: "failed-unflagged",
}
REFUSALS = {
    ByHook: "refused-by-hook",
    ByRule: "denied-by-rule",
    ByClassifier: "denied-by-classifier",
    ByOwner: "denied-by-owner",
    CalledOff: "cancelled",
}
