"""A lesson's captions laid along its finished runs, and which of them is being read."""

from collections.abc import Sequence
from dataclasses import dataclass

from edatui.ui.lessons.lesson import Caption, Lesson
from edatui.ui.lessons.readings import Condition, filled
from edatui.ui.track import Track

_USUAL_PANELS = ["fitness", "probabilities"]


@dataclass(frozen=True)
class Page:
    caption: Caption
    #: The evaluation count at which it begins.
    at: int
    conditions: Sequence[Condition]
    panels: Sequence[str]

    def text(self, tracks: Sequence[Track], cursor: int) -> str:
        """Empty once the runs have moved on so far that it would be false."""
        holds = _hold(self.conditions, tracks, cursor)
        return filled(self.caption.text, tracks, cursor) if holds else ""


def _hold(conditions: Sequence[Condition], tracks: Sequence[Track], cursor: int) -> bool:
    return all(condition.holds(tracks, cursor) for condition in conditions)


def pages_of(lesson: Lesson, tracks: Sequence[Track]) -> list[Page]:
    """Each caption begins where its conditions first hold, but not before the one above it.

    One whose conditions never hold is left out.
    """
    moments = sorted({int(count) for track in tracks for count in (*track.counts, track.end)})
    # Before that, a run would be shown with a frame that it has not reached.
    at = max(int(track.counts[0]) if len(track.counts) else 0 for track in tracks)
    conditions: list[Condition] = []
    pages, panels = [], _USUAL_PANELS
    for caption in lesson.captions:
        conditions, panels = caption.when or conditions, caption.panels or panels
        fitting = (count for count in moments if count >= at and _hold(conditions, tracks, count))
        if (first := next(fitting, None)) is not None:
            pages.append(Page(caption, at := first, conditions, panels))
    return pages or [Page(Caption(text="No caption fits these runs."), at, [], panels)]


def page_at(pages: Sequence[Page], cursor: int, before: int) -> int:
    """Of several that begin at the cursor, the one that was being read, or else the first."""
    here = [index for index, page in enumerate(pages) if page.at == cursor]
    if here:
        return before if before in here else here[0]
    return max(sum(page.at < cursor for page in pages) - 1, 0)
