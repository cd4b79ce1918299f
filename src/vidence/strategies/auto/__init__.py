"""The default strategy."""

from pydantic import BaseModel

from vidence.evidence.draft import Citation, Draft
from vidence.strategies.direct import answer_from
from vidence.strategies.inquiry import Inquiry
from vidence.types import Estimate


class Options(BaseModel):
    pass


def run(inquiry: Inquiry, options: Options) -> Draft:
    for moment in inquiry.memory.search(inquiry.question.text, 1):
        frames = inquiry.memory.frames(moment.clip, moment.clip.span.spread(2))
        draft, _ = answer_from(inquiry, frames, [str(frame.time) for frame in frames])
        draft.citations = [Citation(moment.clip, moment.source, moment.text, [frame.time for frame in frames])]
        return draft
    return Draft(None)


def estimate(inquiry: Inquiry, options: Options) -> Estimate:
    return inquiry.chat("viewer").estimate(2, 4, 600, 60)
