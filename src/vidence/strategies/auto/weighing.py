"""Steps three to five with a small model: code asks narrow questions and weighs the likelihoods."""

from collections.abc import Sequence

import numpy as np

from vidence.evidence.choosing import weigh_options, weigh_presence, write_briefly
from vidence.evidence.draft import Citation, Draft
from vidence.evidence.exhibits import glances
from vidence.memory.clips import Moment
from vidence.memory.phrases import things_in
from vidence.strategies.auto.plan import Plan
from vidence.strategies.auto.quoting import quote
from vidence.strategies.inquiry import Inquiry
from vidence.types import option_letter


def weigh(inquiry: Inquiry, plan: Plan, moments: Sequence[Moment], most_looks: int) -> Draft:
    question, viewer = inquiry.question, inquiry.chat("viewer")
    for moment in moments[:1]:
        if moment.source != "picture" and moment.score > 0.5 and (draft := quote(inquiry, moment)):
            return draft
        frames = glances(inquiry.memory, moment.clip, moment.clip.span.spread(3))
        cited = [Citation(moment.clip, frames=[f.time for f in frames])]
        if question.choices:
            best = int(np.argmax(weigh_options(viewer, frames, question.text, question.choices)))
            draft = Draft(question.choices[best], option_letter(best), cited)
        else:
            draft = Draft(write_briefly(viewer, frames, question.text), None, cited)
        if moment.score < 0.4 or min(weigh_presence(viewer, frames, things_in(question.text)), default=0) < -1:
            draft.answer = None
        return draft
    return Draft(None)
