"""The check for a small model, which agrees with any lone claim but can weigh one against others."""

from vidence.evidence.choosing import weigh_options
from vidence.evidence.draft import Citation, Finding
from vidence.memory.recall import Memory
from vidence.models.chat import Chat
from vidence.types import Verdict


def check(
    question: str, answer: str, rivals: list[str], citations: list[Citation], memory: Memory, chat: Chat
) -> Finding:
    frames = memory.frames(citations[0].clip, citations[0].clip.span.spread(2))
    weights = weigh_options(chat, frames, question, [answer, *(rivals or ["None of these"])])
    verdict: Verdict = "supported" if weights[0] > -0.3 else "unclear" if weights.argmax() == 0 else "contradicted"
    return Finding(verdict, citations)
