"""Reads only the first records of a transcript, to tell whose it is."""

import codecs
import re
from collections.abc import Iterable
from itertools import chain
from typing import BinaryIO

from harness_retro.core.files import read_at
from harness_retro.core.period import is_believable, moment_of
from harness_retro.transcripts.claude.folders import session_of
from harness_retro.transcripts.claude.lines import LINE_LIMIT, NoRecord, read_one_by_one
from harness_retro.transcripts.claude.records import Record
from harness_retro.transcripts.files import Head, TranscriptFile

# Bytes at each end of a file that are searched for the brackets of a JSON array.
_EDGE = 256
# The session that made a team has its name too.
_TEAM_LEAD = "team-lead"


def read_head(file: TranscriptFile) -> Head:
    head = Head(file, *session_of(file.name, None))
    is_delegated = False
    with open(file.path, "rb") as stream:
        records = (record for _, record in read_one_by_one(stream, file.size))
        for record in records:
            if isinstance(record, NoRecord):
                head.bad_lines += record is NoRecord.BROKEN
                continue
            head.forked_from = head.forked_from or (record.forked_from and record.forked_from.session_id) or None
            head.has_records, head.first_id = True, head.first_id or record.uuid or None
            head.cwd = head.cwd or record.cwd or None
            head.session_id = head.session_id or record.session_id or None
            if head.starts is None and record.timestamp and is_believable(record.timestamp):
                head.starts = moment_of(record.timestamp)
            if head.cwd and head.starts:
                is_delegated = not head.is_subagent and _is_delegated(chain([record], records))
                break
        if (head.bad_lines or not head.has_records) and (fault := _fault_of(stream, head)):
            return Head(file, head.session, head.is_subagent, bad_lines=head.bad_lines, fault=fault)
    head.session, head.is_subagent = session_of(file.name, head.session_id)
    head.is_subagent |= is_delegated
    return head


def _is_delegated(records: Iterable[Record | NoRecord]) -> bool:
    """Whether a file among the sessions is a teammate's or a sidechain's.

    A real session may open with a sidechain, so such a file is read on, up to its first message that is none.
    """
    has_sidechain = False
    for record in records:
        if isinstance(record, Record) and record.message:
            if not record.is_sidechain:
                return bool(record.team_name) and record.agent_name not in (None, "", _TEAM_LEAD)
            has_sidechain = True
    return has_sidechain


def _fault_of(stream: BinaryIO, head: Head) -> str | None:
    """Why the file is no transcript, if it was saved in a form that we can name."""
    opening = read_at(stream, _EDGE, 0).removeprefix(codecs.BOM_UTF8)
    ending = read_at(stream, _EDGE, max(0, head.file.size - _EDGE))
    # The last line of such an array has no comma, and so passes for a record.
    if re.match(rb"\s*\[\s*\{", opening) and ending.rstrip().endswith(b"]"):
        return "it is one JSON array (save it with a record a line, as `jq -c '.[]'` does)"
    if head.has_records:
        return None
    stream.seek(0)
    if re.search(rb"\}[ \t]*+\r\s*+\{", stream.readline(LINE_LIMIT)):
        return "its lines end in CR alone (save it with LF or CRLF)"
    return "no line is JSON in UTF-8" if head.bad_lines else None
